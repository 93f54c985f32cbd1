"""python -m chatbot.augment"""

from pathlib import Path
from typing import Annotated

import typer

from chatbot.command import run
from chatbot.paths import SHIPPED_MODELS, home
from knowledge import InputError


def augment(
    data: Annotated[str, typer.Option(help="duconv, or a file of your own in its format.")],
    copies: Annotated[int, typer.Option(min=1, max=100, help="Of each dialogue.")] = 2,
    model: Annotated[Path | None, typer.Option(help="A folder with your own simBERT.")] = None,
    output: Annotated[Path | None, typer.Option(help="The file to write.")] = None,
    seed: int = 0,
) -> None:
    """Write variants of the training dialogues, for a config's `augmented` setting."""
    from tqdm import tqdm

    from chatbot.corpora import duconv
    from chatbot.models.simbert import SimBert
    from chatbot.paths import write_whole
    from chatbot.training import augmentation

    source = duconv.named_path(data, "train")
    output = output or home() / f"{Path(data).stem}-augmented.txt"
    if output.exists() and output.samefile(source):
        raise InputError(f"--output would overwrite the input, {source}")
    dialogues = duconv.read_dialogues(source)
    output.parent.mkdir(parents=True, exist_ok=True)
    variants = augmentation.augment(dialogues, SimBert.load(model or SHIPPED_MODELS), copies, seed)
    lines = [
        duconv.as_line(new) for new in tqdm(variants, total=copies * len(dialogues), disable=None)
    ]
    write_whole(output, "".join(lines).encode())
    print(f"Wrote {len(lines):,} dialogues to {output}")


if __name__ == "__main__":
    run(augment)
