"""CMRC 2018 as sentence selection: a sentence that holds an answer's span is a right one."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from chatbot.config import explain
from chatbot.corpora.download import corpus_folder
from chatbot.schema import Question
from knowledge import InputError
from knowledge.documents.sentences import sentence_spans
from knowledge.files import read_text


class _Answer(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    text: str
    answer_start: int = -1

    def start_in(self, context: str) -> int:
        exact = self.answer_start >= 0 and context.startswith(self.text, self.answer_start)
        return self.answer_start if exact else context.find(self.text)


class _Question(BaseModel):
    question: str
    answers: list[_Answer] = []


class _Paragraph(BaseModel):
    context: str
    qas: list[_Question]


class _Article(BaseModel):
    paragraphs: list[_Paragraph]


class _File(BaseModel):
    data: list[_Article]


def split_path(split: str) -> Path:
    return corpus_folder("cmrc2018") / f"cmrc2018_{split}.json"


def read_questions(path: Path) -> list[Question]:
    try:
        articles = _File.model_validate_json(read_text(path)).data
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}") from error
    questions = []
    for paragraph in (paragraph for article in articles for paragraph in article.paragraphs):
        context, spans = paragraph.context, sentence_spans(paragraph.context)
        sentences = tuple(context[start:end] for start, end in spans)
        for asked in paragraph.qas:
            starts = [answer.start_in(context) for answer in asked.answers]
            labels = tuple(
                any(start <= at < end for at in starts) for start, end in spans if starts
            )
            questions.append(Question(asked.question, sentences, labels))
    return questions
