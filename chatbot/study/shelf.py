"""Finding the study that a command names: by its TOML file, its name, or its database."""

from pathlib import Path

from chatbot.study.freezing import freeze
from chatbot.study.paid_replies import PaidReplies
from chatbot.study.plan import EXAMPLES, Plan, read_plan
from chatbot.study.sources import source_paths
from chatbot.study.store import Study, study_path
from chatbot.study.systems import Connect
from knowledge import InputError


def create_study(given: str, connect: Connect) -> Study:
    plan = _find_plan(given)
    path = study_path(plan.name)
    if path.exists():
        raise InputError(
            f"the study {plan.name!r} exists, and is frozen: give this one another `name`, "
            f"or delete {path} with its ratings"
        )
    paid = PaidReplies(path.with_suffix(".replies"), connect)
    try:
        items = freeze(plan, paid.connect)
    except InputError as error:
        if kept := paid.count():
            advice = f"Replies kept so far: {kept:,}. Run the command again to go on."
            raise InputError(f"{error}\n{advice}") from error
        raise
    study = Study.create(path, plan, items)
    paid.discard()
    return study


def open_study(given: str, create_with: Connect | None = None) -> Study:
    """With `create_with`, a new study file is frozen first, and an old one must be current."""
    path = Path(given).expanduser()
    if path.suffix == ".sqlite" and path.is_file():
        return Study(path)
    if not path.is_file() and path.name == given and study_path(given).is_file():
        return Study(study_path(given))
    plan = _find_plan(given)
    if not study_path(plan.name).is_file():
        if create_with is None:
            raise InputError(f"the study {plan.name!r} has not been created: run `create {given}`")
        return create_study(given, create_with)
    study = Study(study_path(plan.name))
    changed = [key for key, value in plan if getattr(study.plan, key) != value]
    if create_with:
        changed += study.edited(source_paths(plan))
    if changed:
        raise InputError(
            f"{given} differs from the frozen study {plan.name!r} in {', '.join(changed)}: "
            f"pass {plan.name!r} to use the frozen one, or set another `name` to start anew"
        )
    return study


def _find_plan(given: str) -> Plan:
    examples = {path.stem: path for path in sorted(EXAMPLES.glob("*.toml"))}
    path = Path(given).expanduser()
    if path.is_file() or given in examples:
        return read_plan(path if path.is_file() else examples[given])
    created = sorted(path.stem for path in study_path("any").parent.glob("*.sqlite"))
    names = ", ".join(dict.fromkeys([*created, *examples]))
    raise InputError(f"{given!r} is no study file, nor one of: {names}")
