"""Edits that clicks make to a formula. Each gives a new text, and keeps what it can of the old."""

from collections.abc import Iterable, Sequence

from learnscope.engine.core.quoting import quoted_name
from learnscope.engine.data.expressions import parsing as expressions
from learnscope.engine.data.formulas.algebra import is_dot
from learnscope.engine.data.formulas.formula import Atom, Formula, Product, label_of
from learnscope.engine.data.formulas.parsing import parse
from learnscope.engine.data.formulas.spelling import sides_of, summand_texts

_FEW = 3  # beyond this many terms taken away, it may be clearer to list those that are left

_Summands = list[tuple[bool, str]]


def additive(response: str, predictors: Iterable[str]) -> str:
    """The formula that the pickers spell. The response may be empty."""
    left = f"{quoted_name(response)} " if response else ""
    return f"{left}~ {' + '.join(map(quoted_name, predictors)) or 1}"


def with_term(formula: Formula, term: str) -> str:
    return _with_terms(formula, [*formula.terms, *_terms(formula, term)])


def without_term(formula: Formula, term: str) -> str:
    gone = {*map(frozenset, _terms(formula, term))}
    return _with_terms(formula, [each for each in formula.terms if frozenset(each) not in gone])


def with_interaction(formula: Formula, first: str, second: str) -> str:
    """With the product of two columns, in the shapes that they have, and with each alone."""
    shapes = (next(iter(shapes_of(formula, name)), None) for name in (first, second))
    texts = (
        s.text if s else quoted_name(name) for s, name in zip(shapes, (first, second), strict=True)
    )
    return with_term(formula, " * ".join(texts))


def with_predictors(formula: Formula, wanted: Sequence[str]) -> str:
    """Without the terms that read any other column, and with a plain term for each that is new."""
    allowed = {*wanted}
    kept = [term for term in formula.terms if _columns(term) <= allowed]
    present = {name for term in kept for name in _columns(term)}
    added = _terms(formula, additive("", (name for name in wanted if name not in present)))
    return _with_terms(formula, [*kept, *added])


def with_response(formula: Formula, response: str) -> str:
    """With this text, such as `log(y)`, before the ~. Terms that would give it away are dropped."""
    atom = parse(f"{response} ~ 1", formula.names).response
    assert atom
    own = {*atom.columns}
    right = parse(formula.right, formula.names, [name for name in formula.dot if name not in own])
    if own <= {*right.columns}:
        return (
            f"{atom.text} {_with_terms(right, [t for t in right.terms if not _columns(t) & own])}"
        )
    return f"{atom.text} {right.text}"


def with_transform(formula: Formula, column: str, template: str) -> str:
    """With a column in one shape wherever it occurs: `ns({}, 4)`, or `{}` for the column itself."""
    formula = _respaced(formula)
    ((shape,),) = _terms(formula, template.replace("{}", quoted_name(column)))
    old = shapes_of(formula, column)
    terms = [tuple(dict.fromkeys(shape if a in old else a for a in t)) for t in formula.terms]
    right, offset = formula.right, len(formula.text) - len(formula.right)
    for atom in sorted(formula.written, key=lambda atom: -atom.tree.start):
        if atom in old:
            right = (
                right[: atom.tree.start - offset] + shape.text + right[atom.tree.stop - offset :]
            )
    return _with_terms(formula, terms if old else [*terms, (shape,)], right)


def shapes_of(formula: Formula, column: str) -> list[Atom]:
    """The atoms that read this column and no other."""
    return [atom for atom in formula.atoms if atom.columns == (column,)]


def renamed(formula: Formula, name: str, new_name: str) -> str:
    formula = _respaced(formula)
    atoms = [*formula.written, *filter(None, [formula.response])]
    columns = {node: column for atom in atoms for node, column in atom.names.items()}
    return expressions.renamed(formula.text, columns, name, new_name)


def _respaced(formula: Formula) -> Formula:
    """Read from its own `text`, so that its atoms' places are places in that."""
    return parse(formula.text, formula.names, formula.dot)


def _columns(term: Product) -> set[str]:
    return {name for atom in term for name in atom.columns}


def _terms(formula: Formula, right: str) -> tuple[Product, ...]:
    return _read(formula, f"{right} + 1").terms


def _read(formula: Formula, right: str) -> Formula:
    """Another right side, over the same columns."""
    own = formula.response.columns if formula.response else ()
    dot = [name for name in formula.dot if name not in own]
    return parse(right, formula.names, dot)


def _with_terms(formula: Formula, terms: Sequence[Product], right: str = "") -> str:
    """A text with just these terms. It starts from `right`, or else from the formula's own."""
    wanted = {frozenset(term): term for term in terms}
    has_intercept = formula.has_intercept or not wanted
    summands = _useful(formula, summand_texts(right or formula.right), wanted)
    found = {*map(frozenset, _terms(formula, _joined(summands)))}
    summands += [(True, label_of(term)) for key, term in wanted.items() if key not in found]
    grown = _terms(formula, _joined(summands))  # a new column may have joined the dot
    summands += [(False, label_of(term)) for term in grown if frozenset(term) not in wanted]
    if sum(not adds for adds, _text in summands) > max(len(wanted), _FEW):
        summands = [(True, label_of(term)) for term in wanted.values()]
    text = _joined(summands)
    if _read(formula, text).has_intercept != has_intercept:
        text += " + 1" if has_intercept else " - 1"
    return f"{formula.response.text} ~ {text}" if formula.response else f"~ {text}"


def _useful(
    formula: Formula, summands: _Summands, wanted: dict[frozenset[Atom], Product]
) -> _Summands:
    """Without what adds nothing that is wanted, or takes away nothing that is there."""
    useful: _Summands = []
    present: set[frozenset[Atom]] = set()
    for adds, text in summands:
        terms = {frozenset(term): term for term in _terms(formula, text)}
        if not adds:
            if terms.keys() & present and not terms.keys() & wanted.keys():
                useful.append((False, text))
                present -= terms.keys()
            continue
        new = [key for key in terms if key in wanted and key not in present]
        if not new:
            continue
        if _dots(text):
            text = _narrowed(formula, text, {atom for key in wanted for atom in key})
        elif not terms.keys() <= wanted.keys():
            text = " + ".join(label_of(terms[key]) for key in new)
        useful.append((True, text))
        present |= {*map(frozenset, _terms(formula, text))}
    return useful


def _dots(text: str) -> list[int]:
    return [token.start for token in sides_of(text)[1] if is_dot(token)]


def _narrowed(formula: Formula, text: str, wanted: set[Atom]) -> str:
    """`(. - a)^2` for `.^2` if a is not wanted, which spares taking away each product of a."""
    atoms = {atom for term in _terms(formula, text) for atom in term} - wanted
    gone = "".join(f" - {atom.text}" for (atom,) in _terms(formula, ".") if atom in atoms)
    if text == "." or not gone:
        return text
    for place in reversed(_dots(text)):
        is_open = text[:place].endswith("(") and text[place + 1 :].startswith((" -", " +", ")"))
        text = text[:place] + (f".{gone}" if is_open else f"(.{gone})") + text[place + 1 :]
    return text


def _joined(summands: _Summands) -> str:
    text = " ".join(f"{'+' if adds else '-'} {text}" for adds, text in summands)
    return text.removeprefix("+ ") or "1"
