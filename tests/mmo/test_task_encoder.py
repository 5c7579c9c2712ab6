import runpy
import sys

import numpy as np
import pytest
from huggingface_hub import constants, hf_hub_download

from mattock.errors import InputError
from mattock.mmo.curricula import TaskEncoder, embed, heldout_specs, load_curriculum
from mattock.mmo.task.base_predicates import CountEvent
from mattock.mmo.task.task_spec import TaskSpec

MINI = "sentence-transformers/all-MiniLM-L6-v2"
MODELS = constants.HF_HUB_CACHE  # read before the tests move HOME, so that the model is downloaded once
LONG = """
def helper(gs, subject):
    # {padding}
    return {ending}
def Long(gs, subject, goal):
    return helper(gs, subject)
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    import torch

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("mattock.mmo.curricula.text_model.cache_folder", lambda: tmp_path)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield tmp_path / "embeddings"
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def decoder(tmp_path_factory):
    """A tiny GPT-2, which reads 32 characters at once and has no pad token."""
    import tokenizers
    import transformers

    folder = tmp_path_factory.mktemp("decoder")
    letters = tokenizers.Tokenizer(tokenizers.models.BPE({chr(code): code for code in range(128)}, []))
    transformers.PreTrainedTokenizerFast(tokenizer_object=letters).save_pretrained(folder)
    config = transformers.GPT2Config(vocab_size=128, n_positions=32, n_embd=16, n_layer=1, n_head=2)
    transformers.GPT2Model(config).save_pretrained(folder)
    return str(folder)


def counting(event, count):
    return TaskSpec(CountEvent, {"event": event, "N": count})


def test_a_real_model_puts_like_tasks_together_and_its_file_remembers_it(tmp_path):
    try:
        hf_hub_download(MINI, "config.json", cache_dir=MODELS)
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    specs = [
        counting("EAT_FOOD", 5),
        counting("EAT_FOOD", 9),
        counting("PLAYER_KILL", 5),
        heldout_specs()[-1],
    ]
    with TaskEncoder(MINI, sys.modules[__name__], batch_size=2) as encoder:
        assert encoder.get_task_embedding(specs, save_to_file="tasks.json") == specs
    rows = np.array([spec.embedding for spec in specs])
    distances = np.linalg.norm(rows - rows[0], axis=1)
    assert rows.shape == (4, 384) and (np.diff(distances) > 0).all()
    curriculum = load_curriculum("tasks.json")
    assert curriculum.encoder == MINI and curriculum.embeddings.tolist() == rows.tolist()
    assert embed(specs, MINI).tolist() == rows.tolist()


def test_padding_changes_nothing(decoder, cache):
    specs = heldout_specs()[:3]
    with TaskEncoder(decoder, batch_size=1) as encoder:
        alone = [spec.embedding for spec in encoder.get_task_embedding(specs)]
    next(cache.iterdir()).write_bytes(b"PK\x03\x04 damaged")
    assert np.allclose(embed(specs, decoder), alone, atol=1e-5)


def test_neither_arguments_nor_the_end_of_a_long_callee_are_cut_off(decoder, tmp_path):
    specs = []
    for ending, goal in (0, 1), (0, 2), (1, 1):
        (file := tmp_path / f"long{len(specs)}.py").write_text(
            LONG.format(padding="word " * 40, ending=ending)
        )
        specs.append(TaskSpec(runpy.run_path(str(file))["Long"], {"goal": goal}))
    first, *others = embed(specs, decoder)
    assert all(np.abs(first - other).max() > 1e-4 for other in others)


def test_cached_tasks_need_no_model_and_an_edited_task_is_embedded_anew(decoder, tmp_path, monkeypatch):
    nine = embed([counting("EAT_FOOD", 9)], decoder)
    with TaskEncoder(decoder) as encoder:
        encoder.get_task_embedding([counting("EAT_FOOD", 5)], file := tmp_path / "tasks.json")
    file.write_text(file.read_text().replace('"N": 5', '"N": 9'))
    monkeypatch.setattr("transformers.AutoModel.from_pretrained", None)
    assert load_curriculum(file).embeddings.tolist() == nine.tolist()
    with pytest.raises(InputError, match="cannot load the encoder"):
        embed([counting("EAT_FOOD", 7)], decoder)


def test_mistakes_are_named(decoder, tmp_path, monkeypatch):
    specs = [counting("EAT_FOOD", 5)]
    with pytest.raises(InputError, match=r"must end in \.json"):
        TaskEncoder(decoder).get_task_embedding(specs, "tasks.txt")
    with pytest.raises(InputError, match="batch_size"):
        TaskEncoder(decoder, batch_size=0)
    with pytest.raises(InputError, match="is empty"):
        TaskEncoder(decoder).get_task_embedding([])
    with pytest.raises(InputError, match="cannot load the encoder"):
        embed(specs, str(tmp_path / "absent"))
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r'needs transformers.*pip install "mattock\[llm\]"'):
        TaskEncoder(decoder)
