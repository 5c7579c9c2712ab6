import pytest

from mattock.jit.functions import cache_folder


@pytest.fixture(scope="session", autouse=True)
def nothing_leaves_this_computer(tmp_path_factory):
    """Even with statistics off, a Ray head asks the clouds' metadata servers, unless it finds this file."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MATTOCK_CACHE_DIR", str(cache_folder()))
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # makes Ray use the loopback address
        for name in "OPENAI_API_KEY", "OPENAI_BASE_URL", "MATTOCK_MODEL":
            patch.delenv(name, raising=False)
        yield
