from inspect import getdoc

import msgspec

from mattock.cli.common import Json, print_json, print_table
from mattock.envs.registry import ALL_SCENARIOS, DREAM, IN_LUANTI, MMO, load_scenario, options_of


def run(*, json: Json = False) -> None:
    """List the envs, and the options that all of them take."""
    from mattock.envs.options import EnvOptions

    scenarios = {name: load_scenario(name) for name in ALL_SCENARIOS}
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
    in_luanti = msgspec.structs.asdict(options_of(next(iter(IN_LUANTI)))())
    for_luanti = {name: value for name, value in in_luanti.items() if name not in options}
    if json:
        print_json({"envs": envs, "options": options, "luanti_options": for_luanti, "mmo_options": for_mmo})
        return
    rows = [(name, f"{env['max_ticks']:,}", str(env["summary"])) for name, env in envs.items()]
    rows += [
        (MMO, "1,024", "Or mmo: the tile game, with options of its own."),
        (DREAM, "", "A trained world model, as an env. It needs run=FOLDER."),
    ]
    print_table(("Env", "Ticks", "Task"), rows)
    for heading, table in (
        ("Option for --set", options),
        ("Also in Luanti", for_luanti),
        ("Option for mmo", for_mmo),
    ):
        print()
        print_table(
            (heading, "Default"),
            [(name, msgspec.json.encode(value).decode()) for name, value in table.items()],
        )
    print("\ndocs/envs.md says what each option means.")
