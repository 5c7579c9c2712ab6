"""A curriculum in four steps: define, validate, embed and train.

python examples/curriculum_tutorial.py [ENCODER]

ENCODER is a Hugging Face checkpoint, such as sentence-transformers/all-MiniLM-L6-v2.
"""

import csv
import sys
from pathlib import Path

import mattock
from mattock.mmo.curricula import TaskEncoder
from mattock.mmo.task.base_predicates import CountEvent, InventorySpaceGE, TickGE, norm
from mattock.mmo.task.task_spec import TaskSpec, check_task_spec


# Step 1: define the tasks, from built-in predicates and from your own.
def PracticeEating(gs, subject):
    meals = len(subject.event.EAT_FOOD)
    return norm(0.06 * meals + 0.1 * (meals >= 1) + 0.3 * (meals >= 3))


def PracticeInventoryManagement(gs, subject, space, num_tick):
    return norm(InventorySpaceGE(gs, subject, space) * TickGE(gs, subject, num_tick))


EVENTS = ["GO_FARTHEST", "EAT_FOOD", "DRINK_WATER", "SCORE_HIT", "HARVEST_ITEM", "LEVEL_UP"]
curriculum = [
    *(TaskSpec(CountEvent, {"event": event, "N": 10}) for event in EVENTS),
    TaskSpec(PracticeEating),
    *(TaskSpec(PracticeInventoryManagement, {"space": space, "num_tick": 500}) for space in (2, 4, 8)),
]


def main(encoder="default", steps=400_000, out="runs/tutorial", **training):
    # Step 2: validate them.
    for result in check_task_spec(curriculum):
        assert result["runnable"], f"{result['spec_name']}: {result['error']}"

    # Step 3: embed them, and write the curriculum file.
    with TaskEncoder(encoder) as task_encoder:
        task_encoder.get_task_embedding(curriculum, save_to_file="tutorial.json")

    # Step 4: train. The curriculum file holds no code, so this file is named too, for its two predicates.
    options = {"curriculum": f"tutorial.json+{__file__}", "sampler": "progress"}
    mattock.train("mmo", out, mattock.Budget(steps=steps), env_options=options, **training)
    with Path(out, "tasks.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            print(f"{row['attempts']:>6} attempts, progress {row['mean_progress']:<8} {row['task']}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
