from learnscope.engine.models.trees.model import Tree
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end


def test_the_pictured_split_is_fitted_once(monkeypatch):
    sizes, fit = [], Tree.fitting
    monkeypatch.setattr(Tree, "fitting", lambda t, rows: sizes.append(len(rows)) or fit(t, rows))
    cache.clear()
    project = Project("resampling").changed({"model": "tree", "view": "estimate", "folds": 4})
    run_to_end(final_result(project.run()))
    assert sorted(sizes) == [150, 150, 150, 150, 200]
