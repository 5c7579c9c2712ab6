"""Voyager: a model sets itself a task, writes a program for it, judges the result, and keeps what worked."""

import ast
from typing import Annotated

import msgspec

from mattock import checks
from mattock.agents.declarative.goals import require_obtainable
from mattock.agents.language.body import Body, in_words
from mattock.agents.language.controls import Controls, manual
from mattock.agents.language.library import Library
from mattock.agents.language.programs import Program, in_its_own_scope
from mattock.agents.language.progress import Job, Outcome, Progress, Task
from mattock.agents.language.proposals import obtainable_items
from mattock.errors import InputError
from mattock.llm import BadReply, CodeError, Model, Sandbox
from mattock.llm.replies import schema_of

TRIES = 4
_FIRST_TASK = Task("Mine 3 logs", "obtain", "#logs", 3)
_MOST_COUNT = 32
_VERBS = ("obtain", "kill", "place", "other")

_CURRICULUM = """You choose the next task for a player in a game like Minecraft. The aim is to obtain as \
many different items as possible, and better tools: wooden, then stone, iron and diamond. Choose one small \
step that is possible now, and is not a completed or failed task.
Reply with JSON, such as {"task": "Craft 4 planks", "verb": "obtain", "name": "#planks", "count": 4}
The verb is "obtain" for an item, "kill" for a mob, "place" for a block, or else "other". The count is \
of new ones."""

_CODER = f"""You write Python for a player in a game like Minecraft. These functions exist, and raise \
an error that says why if they fail:
{manual()}
A name may be a tag, such as "#logs" or "#planks". Nothing needs importing.
Reply with one ```python block: a reusable function with parameters and a docstring, and then one call of \
it. Get any missing materials first. You may call the skills that are shown without defining them again."""

_EXAMPLES = [
    (
        "Inventory: nothing\nTask: Collect 2 sand\nHint: to get sand, mine sand.",
        """```python
def collect_sand(count):
    \"""Mine sand by hand.\"""
    mine("sand", count)

collect_sand(2)
```""",
    ),
    (
        "Inventory: 2 sand\nTask: Craft 4 bowls\nHint: to get bowl, craft 4 from 3 #planks, with a "
        "crafting_table.",
        """```python
def make_bowls(count):
    \"""Craft bowls, starting from logs.\"""
    mine("#logs", 2)
    craft("#planks", 8)
    if have("crafting_table") == 0:
        craft("crafting_table")
    craft("bowl", count)

make_bowls(4)
```""",
    ),
]

_CRITIC = """You judge whether a player in a game like Minecraft has completed a task.
Reply with JSON: {"success": true or false, "critique": "if not, what to do differently, in one sentence"}"""


class _Judgement(msgspec.Struct):
    success: bool
    critique: Annotated[str, msgspec.Meta(extra_json_schema={"maxLength": 200})] = ""


class Voyager:
    def __init__(self, model: Model, library: Library, progress: Progress, seed: int) -> None:
        self._model, self._library, self._progress, self._seed = model, library, progress, seed

    def iterate(self, body: Body) -> Outcome:
        """One try at the current task, or at a new one."""
        progress = self._progress
        try:
            job = progress.job or self._choose_job(body)
        except BadReply as error:
            return Outcome("(no task)", False, str(error))
        outcome = self._try(body, job)
        job.tries += 1
        outcome.will_retry = not outcome.success and job.tries < TRIES
        progress.job = job if outcome.will_retry else None
        return outcome

    def _choose_job(self, body: Body) -> Job:
        progress, knowledge = self._progress, body.knowledge
        if not progress.iterations:
            return Job(_FIRST_TASK, _FIRST_TASK.count)

        def check(task: Task) -> None:
            task.verb, task.name = checks.choice("verb", task.verb, _VERBS), body.selection(task.name)
            checks.integer("count", task.count, task.verb != "other", _MOST_COUNT)
            if not 0 < len(task.task.strip()) <= 200:
                raise InputError("the task must be one short sentence")
            if task.verb == "kill":
                knowledge.content.mob_id(task.name)
            elif task.verb != "other":
                require_obtainable(knowledge, {task.name: task.count})
            if any(each.task == task.task and each.success for each in progress.iterations):
                raise InputError(f"{task.task!r} is completed already; choose another item")

        schema = schema_of(Task)
        schema["properties"]["verb"], schema["required"] = {"enum": _VERBS}, list(schema["properties"])
        schema["properties"]["task"]["maxLength"] = 80
        schema["properties"]["name"] = {
            "enum": [*obtainable_items(knowledge), *knowledge.mobs, "#logs", "#planks", ""]
        }
        situation = (
            f"{body.describe()}\nCompleted tasks: {progress.tasks(True)}\nFailed tasks: "
            f"{progress.tasks(False)}\n"
            "What is the next task?"
        )
        task = self._model.ask_for("curriculum", _CURRICULUM, situation, Task, check, schema)
        return Job(task, task.count)

    def _try(self, body: Body, job: Job) -> Outcome:
        task, library = job.task, self._library
        try:
            brief, check = (
                self._brief(body, job),
                lambda tree: Program(ast.unparse(tree), library.skills).with_call(),
            )
            code = self._model.ask_for_code("code", _CODER, brief, check, _EXAMPLES, join_blocks=True)
            job.code = Program(code, library.skills).with_call()
        except BadReply as error:
            job.code, job.feedback = "", ""
            return Outcome(task.task, False, str(error))
        body.watch(task.name if task.verb == "obtain" else "air")
        before, carried, reused = _tally(body, task), body.inventory, library.needed_by(job.code)
        outcome = Outcome(task.task, False, reused=[skill.name for skill in reused])
        purpose = task.task if job.lacking == task.count else f"{task.verb} {job.lacking} {task.name}"
        failure = None
        with Sandbox(Controls(body).functions(), seed=self._seed) as sandbox:
            try:
                for source in *(in_its_own_scope(skill.name, skill.source) for skill in reused), job.code:
                    sandbox.run(source)
            except CodeError as error:
                failure = str(error)
        gained = {item: count - carried.get(item, 0) for item, count in body.inventory.items()}
        news = f"It gained: {in_words({item: count for item, count in gained.items() if count > 0})}."
        news += f"\nIt printed: {sandbox.output[-400:].strip()}" * bool(sandbox.output)
        job.lacking -= _tally(body, task) - before

        is_checkable = task.verb != "other"
        if failure:  # what it may have achieved still counts, but such code is not kept
            outcome.success, outcome.note = is_checkable and job.lacking <= 0, failure
            outcome.note += "; so the code was not kept" * outcome.success
        else:
            judgement = self._judge(body, task, news)
            outcome.critic_said = judgement.success if judgement else None
            outcome.success = job.lacking <= 0 if is_checkable else bool(outcome.critic_said)
            if outcome.success:
                outcome.learned = library.add(job.code, purpose)
            else:
                facts = (
                    f"The game shows that it still has to {task.verb} {job.lacking} {task.name}. "
                    * is_checkable
                )
                outcome.note = (
                    facts + (judgement.critique[:300] if judgement and not judgement.success else "")
                ).strip()
        job.feedback = f"{'Error' if failure else 'Not done'}: {outcome.note}\n{news}"
        return outcome

    def _brief(self, body: Body, job: Job) -> str:
        task = job.task
        hint = Controls(body).recipe(task.name) if task.verb in ("obtain", "place") else ""
        skills = self._library.search(f"{task.task} {task.name} {hint} {job.feedback}")
        parts = [
            "Skills:\n" + "\n".join(skill.source for skill in skills) if skills else "",
            body.describe(),
            f"Your last code:\n```python\n{job.code}```\n{job.feedback}" if job.code else "",
            f"Task: {task.task}",
            f"It is done once the player can {task.verb} {job.lacking} more {task.name}."
            if task.verb != "other"
            else "",
            f"Hint: {hint}." if hint else "",
        ]
        return "\n".join(filter(None, parts))

    def _judge(self, body: Body, task: Task, news: str) -> _Judgement | None:
        try:
            return self._model.ask_for(
                "critic", _CRITIC, f"{body.describe()}\n{news}\nTask: {task.task}", _Judgement
            )
        except BadReply:
            return None


def _tally(body: Body, task: Task) -> int:
    """From the game's own state and events. Taking a placed block back again undoes it."""
    knowledge = body.knowledge
    if task.verb == "kill":
        return body.kills[knowledge.content.mob_names[knowledge.content.mob_id(task.name)]]
    if task.verb == "place":
        blocks = {
            knowledge.block_of_state[knowledge.items[each].places] for each in knowledge.options(task.name)
        }
        return sum(body.world.block(position) in blocks - {"air"} for position in body.placed)
    return body.most_held if task.verb == "obtain" else 0
