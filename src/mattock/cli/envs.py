from inspect import getdoc

import msgspec

from mattock.cli.common import Json, print_json, print_table
from mattock.envs.registry import MMO, SCENARIOS, load_scenario, options_of


def run(*, json: Json = False) -> None:
    """List the envs, and the options that all of them take."""
    from mattock.envs.options import EnvOptions

    scenarios = {name: load_scenario(name) for name in SCENARIOS}
    envs = {
        name: {
            "summary": (getdoc(scenario) or " ").splitlines()[0],
            "max_ticks": scenario.max_ticks,
            "actions": list(scenario.actions),
            "scripted": scenario.reference_policy is not None,
            "training_options": scenario.training_options,
        }
        for name, scenario in scenarios.items()
    }
    options = msgspec.structs.asdict(EnvOptions())
    for_mmo = msgspec.structs.asdict(options_of(MMO)())
    if json:
        print_json({"envs": envs, "options": options, "mmo_options": for_mmo})
        return
    rows = [(name, f"{env['max_ticks']:,}", str(env["summary"])) for name, env in envs.items()]
    print_table(
        ("Env", "Ticks", "Task"), [*rows, (MMO, "1,024", "Or mmo: the tile game, with options of its own.")]
    )
    for heading, table in ("Option for --set", options), ("Option for mmo", for_mmo):
        print()
        print_table(
            (heading, "Default"),
            [(name, msgspec.json.encode(value).decode()) for name, value in table.items()],
        )
