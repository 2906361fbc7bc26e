"""The part of a script that draws a simulation's points, with Learnscope's own draws."""

from learnscope.engine.data.simulated.curve import NoisyCurve
from learnscope.engine.data.simulated.formula import formula
from learnscope.engine.data.simulated.simulations import Simulation as Drawn
from learnscope.engine.export.code.plan import Sample, Simulation
from learnscope.engine.export.code.python.data import read
from learnscope.engine.export.code.python.expressions import Code, Translator
from learnscope.engine.export.code.python.source import Source, number

_ARC = "np.column_stack([np.cos(angles), np.sin(angles)])"
_CENTRES = {
    "mixture": [
        "rng = np.random.default_rng([{seed}, 34])",
        "centres = np.eye(2)[:, None] + rng.standard_normal((2, 10, 2))",
    ],
    "moons": [
        "angles = (np.arange(32) + 0.5) * np.pi / 32",
        f"arc = {_ARC}",
        "centres = np.stack([arc, (1, 0.5) - arc])",
    ],
    "circles": [
        "angles = (np.arange(72) + 0.5) * 2 * np.pi / 72",
        f"ring = {_ARC}",
        "centres = np.stack([2 * ring, ring])",
    ],
}


def define_truth(out: Source, function: str) -> None:
    tree = formula(function).tree
    code = Translator({node: Code("x") for node in tree.walk() if node.text == "x"})
    body = code(tree)
    out.define("f(x)", f"return {f'np.full_like(x, {body.text})' if body.single else body.text}")


def simulate(out: Source, sample: Sample, seed: int, with_test: bool) -> None:
    """Leave the training points in `data`, and fresh ones in `test` if they are wanted."""
    simulation = sample.data
    assert isinstance(simulation, Simulation)
    source, noise = simulation.source, [each.name for each in sample.predictors[2:]]
    out.section("Simulate the data" if source.has_population else "Read the points")
    if isinstance(source, NoisyCurve):
        _define_curve(out, source)
        size, fresh = source.size, 2_000
    else:
        is_drawn = isinstance(source, Drawn) and not (source.added or source.erased or noise)
        size, fresh = source.size if isinstance(source, Drawn) and is_drawn else 0, 1_000
        if size or with_test:
            _define_population(out, simulation, seed)
    if size:
        out.add(f"data = draw({size}, np.random.default_rng([{seed}, 1]))")
    else:
        read(out, simulation.file, "data")
    if with_test:
        out.add(f"test = draw({fresh}, np.random.default_rng([{seed}, 4]))")
    if with_test and noise:
        out.comment("The irrelevant attributes of the test points are not Learnscope's draws.")
        out.add('sd = np.sqrt(data[["x1", "x2"]].var(ddof=0).mean())')
        shape = f"(len(test), {len(noise)})"
        out.add(f"test[{noise!r}] = np.random.default_rng({seed}).normal(0, sd, {shape})")


def _define_curve(out: Source, curve: NoisyCurve) -> None:
    define_truth(out, curve.function)
    out.define(
        "draw(count, rng)",
        "placing, scattering = rng.spawn(2)",
        f"x = placing.uniform({curve.span[0]}, {curve.span[1]}, count)",
        f"noise = {number(curve.noise)} * scattering.standard_normal(count)",
        'return pd.DataFrame({"x": x, "y": f(x) + noise})',
    )


def _define_population(out: Source, simulation: Simulation, seed: int) -> None:
    population = simulation.population
    assert population
    listed = [f"centres = np.array({population.centres.tolist()})"]
    out.add(*(line.format(seed=seed) for line in _CENTRES.get(simulation.source.id, listed)))
    out.define(
        "draw(per_class, rng)",
        '"""Each point is one of its class\'s centres, plus normal noise."""',
        "picking, scattering = rng.spawn(2)",
        "y = np.tile(np.arange(len(centres)), per_class)",
        "picks = (picking.random(len(y)) * centres.shape[1]).astype(int)",
        f"noise = {number(population.sd)} * scattering.standard_normal((len(y), 2))",
        'return pd.DataFrame(centres[y, picks] + noise, columns=["x1", "x2"]).assign(y=y)',
    )
