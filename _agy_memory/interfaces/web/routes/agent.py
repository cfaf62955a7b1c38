"""The routes of the agent's view: what a prompt would be given, and why."""

from __future__ import annotations

import os

from .... import clock
from ....errors import UsageError
from ....item import Record
from ....project import GLOBAL, parents_of
from ....recall import injection, pipeline
from ....recall.context import DEFAULT_BUDGET
from ....recall.hit import Hit
from ....recall.prompt import Prompt
from ....store import project_names, read, reports
from ....store.database import Store
from ....text import inert
from .. import reasons, shapes
from .visit import Route, Visit


def settings(visit: Visit) -> Record:
    with visit.store.reading() as store:
        projects = [name for name, _ in reports.commonest(store, "project", read.ALL)]
    return {"here": visit.here, "projects": projects, "budget": DEFAULT_BUDGET}


def preview(
    visit: Visit, prompt: str, project: str | None = None, folder: str = "", budget: int = DEFAULT_BUDGET
) -> Record:
    """Return what `prefetch` gives in a folder, or else in a project, and what fits but is `out_of_reach` there."""
    if folder and not os.path.isdir(folder := os.path.expanduser(folder)):
        raise UsageError(f"{folder} is no folder. Type the whole path of one, or leave it empty.")
    place = visit.here if project is None else visit.place(project)
    place = project_names.meant(visit.store, os.path.abspath(folder)) if folder else place
    context = injection.prefetch(visit.store, prompt, read.Filter(place), budget=budget, peek=True)
    asked = Prompt(prompt, clock.now())
    with visit.store.reading() as store:
        out_of_reach = [] if asked.is_trivial else _out_of_reach(store, asked, place, context.hits)
    signals = {name for hit in context.hits + context.near_misses for name in hit.signals}
    return {
        "text": context.text,
        "size": inert.size(context.text),
        "budget": budget,
        "is_trivial": asked.is_trivial,
        "hits": [shapes.hit(hit) | {"why": reasons.given(hit, asked)} for hit in context.hits],
        "near_misses": [shapes.hit(hit) | {"why": reasons.left_out(hit, context.hits)} for hit in context.near_misses],
        "out_of_reach": out_of_reach,
        "legend": {name: meaning for name, meaning in reasons.SIGNALS.items() if name in signals},
    }


def _out_of_reach(store: Store, prompt: Prompt, place: str, given: list[Hit]) -> list[Record]:
    """What belongs to another project, has left recall, or has the key of one of this project's own items."""
    seen = (place, GLOBAL, *parents_of(place))
    # As `prefetch` would choose among all items, but without the standing ones, which come whatever the prompt is.
    found = pipeline.recall(store, pipeline.understand(store, prompt, "", read.ALL), read.ALL)
    fitting = found.shown + [hit for hit in found.near_misses if reasons.is_only_outdone(hit)]
    foreign = [hit for hit in fitting if hit.item.project not in seen]
    lapsed = [hit for hit in fitting if hit.item.project in seen and hit.item.has_ended(prompt.now)]
    overridden = (read.exactly(store, hit.id, GLOBAL) for hit in given if hit.item.project and hit.signals)
    return [
        *(shapes.hit(hit) | {"why": reasons.foreign(hit.item, place)} for hit in foreign),
        *(shapes.hit(hit) | {"why": reasons.lapsed(hit.item)} for hit in lapsed),
        *(shapes.card(item) | {"why": reasons.OVERRIDDEN} for item in overridden if item),
    ]


ROUTES: list[Route] = [settings, preview]
