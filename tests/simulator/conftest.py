import pytest

from mattock.simulator import MinecraftSim


@pytest.fixture
def make_sim():
    """Small and quick, with env actions."""
    sims = []

    def make(*callbacks, **options):
        small = {"action_type": "env", "render_size": (64, 36), "obs_size": (32, 32), "view_distance": 12}
        sims.append(MinecraftSim(callbacks=callbacks, **small | options))
        return sims[-1]

    yield make
    for sim in sims:
        sim.close()


@pytest.fixture
def on_stage(make_sim):
    """A simulator whose player stands at (0.5, 200, 0.5), facing +z, on a bare stone floor in the sky."""

    def make(*callbacks, **options):
        sim = make_sim(*callbacks, **options)
        sim.reset()
        sim.world.fill((-12, 199, -12), (12, 199, 12), "stone")
        sim.world.players[0].teleport((0.5, 200, 0.5), yaw=0, pitch=0)
        return sim

    return make
