"""The few definitions that a script carries because the usual packages lack them."""

_PRUNED = '''
class PrunedTree{kind}({kind}Mixin, BaseEstimator):
    """The largest tree of the weakest-link sequence that has at most so many leaves."""

    def __init__(self, tree, leaves):
        self.tree, self.leaves = tree, leaves

    def fit(self, X, y):
        for alpha in self.tree.cost_complexity_pruning_path(X, y).ccp_alphas:
            self.tree_ = clone(self.tree).set_params(ccp_alpha=abs(alpha)).fit(X, y)
            if self.tree_.get_n_leaves() <= self.leaves:
                break{classes}
        return self

    def predict(self, X):
        return self.tree_.predict(X)
'''

HELPERS = {
    "days": '''
def days(dates):
    """Dates as days since 1970."""
    since = pd.to_datetime(dates, format="ISO8601") - pd.Timestamp("1970-01-01")
    return since / pd.Timedelta(days=1)
''',
    "ifelse": '''
def ifelse(test, yes, no):
    """As np.where, but missing where the test is."""
    return pd.Series(yes, test.index).where(test.fillna(False), no).mask(test.isna())
''',
    "learnt": '''
def learnt(function):
    """Hand a function in a formula the training values too, also when it predicts."""

    class Transform:
        def memorize_chunk(self, x, *args, **options):
            self.trained = pd.Series(x, dtype=float)

        def memorize_finish(self):
            pass

        def transform(self, x, *args, **options):
            return function(np.asarray(x, float), self.trained, *args, **options)

    return patsy.stateful_transform(Transform)
''',
    "training": """
@learnt
def training(x, trained):
    return trained
""",
    "poly": '''
@learnt
def poly(x, trained, degree=1):
    """Orthogonal polynomials, as in R."""
    centre, spread = trained.mean(), trained.std()
    degree = min(degree, trained.nunique() - 1)
    r = np.linalg.qr(np.vander((trained - centre) / spread, degree + 1, True), "r")
    basis = np.linalg.solve(r.T, np.vander((x - centre) / spread, degree + 1, True).T).T
    return (basis * np.sign(np.diag(r)))[:, 1:]
''',
    "powers": '''
@learnt
def powers(x, trained, degree):
    """The powers of x, measured from its mean."""
    return np.vander(x - trained.mean(), degree + 1, increasing=True)[:, 1:]
''',
    "b_splines": """
def b_splines(trained, count, knots, ends, degree):
    low, high = ends or (trained.min(), trained.max())
    if knots is None:
        inside = trained[trained.between(low, high)]
        knots = inside.quantile(np.linspace(0, 1, count + 2)[1:-1])
    knots = [knot for knot in np.sort(knots, axis=None) if low < knot < high]
    every = [low] * (degree + 1) + knots + [high] * (degree + 1)
    return BSpline(every, np.eye(len(knots) + degree + 1), degree), low, high
""",
    "bs": '''
@learnt
def bs(x, trained, df=0, knots=None, degree=3, intercept=False, boundary_knots=None):
    """B-splines, as in R. Unlike patsy's, they go on beyond the training rows."""
    count = max(df - degree - intercept, 0)
    basis, _, _ = b_splines(trained, count, knots, boundary_knots, degree)
    return basis(x)[:, 1 - intercept :]
''',
    "ns": '''
@learnt
def ns(x, trained, df=0, knots=None, intercept=False, boundary_knots=None):
    """Natural cubic splines, as in R."""
    count, first = max(df - 1 - intercept, 0), 1 - intercept
    basis, low, high = b_splines(trained, count, knots, boundary_knots, 3)
    inside = x.clip(low, high)
    columns = basis(inside) + (x - inside)[:, None] * basis(inside, nu=1)
    q, _ = np.linalg.qr(basis([low, high], nu=2)[:, first:].T, "complete")
    return (columns[:, first:] @ q)[:, 2:]
''',
    "Terms": '''
class Terms(TransformerMixin, BaseEstimator):
    """The columns of a formula's terms."""

    def __init__(self, formula):
        self.formula = formula

    def fit(self, X, y=None):
        self.design_ = patsy.dmatrix(self.formula, X).design_info
        return self

    def transform(self, X):
        columns = patsy.dmatrix(self.design_, X, return_type="dataframe")
        return columns.drop(columns="Intercept", errors="ignore")
''',
    "FillGaps": '''
class FillGaps(TransformerMixin, BaseEstimator):
    """Fill gaps and unseen levels with the training rows' mean or commonest level."""

    def fit(self, X, y=None):
        categories = X.select_dtypes("category")
        self.seen_ = {name: X[name].dropna().unique() for name in categories}
        self.fill_ = X.select_dtypes("number").mean().to_dict()
        self.fill_ |= {name: X[name].mode()[0] for name in categories}
        return self

    def transform(self, X):
        X = X.copy()
        for name, levels in self.seen_.items():
            X[name] = X[name].where(X[name].isin(levels))
        return X.fillna(self.fill_)
''',
    "NaiveBayes": '''
class NaiveBayes(ClassifierMixin, BaseEstimator):
    """A normal curve for each number, and smoothed shares for each category."""

    def __init__(self, smoothing, ddof):
        self.smoothing, self.ddof = smoothing, ddof

    def fit(self, X, y):
        self.X_, self.y_, self.classes_ = pd.DataFrame(X), np.asarray(y), np.unique(y)
        return self

    def log_joint(self, X, label):
        own, total = self.X_[self.y_ == label], np.log(np.mean(self.y_ == label))
        for name, column in X.items():
            if column.dtype == "category":
                counts = own[name].value_counts(sort=False) + self.smoothing + 1e-30
                total += np.log(counts / counts.sum()).to_numpy()[column.cat.codes]
            elif floor := 1e-9 * self.X_[name].var(ddof=0):
                sd = np.sqrt(np.nan_to_num(own[name].var(ddof=self.ddof)) + floor)
                total += norm.logpdf(column, own[name].mean(), sd)
        return total

    def predict_proba(self, X):
        logs = [self.log_joint(pd.DataFrame(X), label) for label in self.classes_]
        return softmax(logs, axis=0).T

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
''',
    "SubsetRegression": '''
class SubsetRegression(RegressorMixin, BaseEstimator):
    """Least squares on the columns that a best, forward or backward search picks."""

    def __init__(self, size, search):
        self.size, self.search = size, search

    def fit(self, X, y):
        X, y = np.asarray(X, float), np.asarray(y, float)
        Z, every = X - X.mean(axis=0), range(X.shape[1])

        def slopes(columns):
            return np.linalg.lstsq(Z[:, list(columns)], y - y.mean(), rcond=None)[0]

        def rss(columns):
            return np.sum((y - y.mean() - Z[:, list(columns)] @ slopes(columns)) ** 2)

        size = min(self.size, len(every))
        chosen = () if self.search == "forward" else every
        if self.search == "best":
            chosen = min(combinations(every, size), key=rss)
        while len(chosen) < size:
            chosen = min(((*chosen, j) for j in every if j not in chosen), key=rss)
        while len(chosen) > size:
            chosen = min(combinations(chosen, len(chosen) - 1), key=rss)
        self.coef_ = np.zeros(len(every))
        self.coef_[list(chosen)] = slopes(chosen)
        self.intercept_ = y.mean() - X.mean(axis=0) @ self.coef_
        return self

    def predict(self, X):
        return self.intercept_ + np.asarray(X, float) @ self.coef_
''',
    "SmoothingSpline": '''
class SmoothingSpline(RegressorMixin, BaseEstimator):
    """A smoothing spline, with the penalty that gives these degrees of freedom."""

    def __init__(self, df):
        self.df = df

    def fit(self, X, y):
        groups = pd.Series(np.asarray(y)).groupby(np.ravel(X))
        means, weights = groups.mean(), groups.size().to_numpy()
        x = means.index.to_numpy(float)
        self.ends_ = x[0], x[-1]

        def smooth(values, power):
            penalty = 10**power * len(X) * np.ptp(x) ** 3
            return make_smoothing_spline(x, values, weights, penalty)

        def excess(power):
            return np.trace(smooth(np.eye(len(x)), power)(x)) - self.df

        power = 0 if excess(0) > 0 else -16 if excess(-16) < 0 else brentq(excess, -16, 0)
        self.spline_ = smooth(means.to_numpy(), power)
        return self

    def predict(self, X):
        x = np.ravel(X)
        inside = x.clip(*self.ends_)
        return self.spline_(inside) + (x - inside) * self.spline_(inside, nu=1)
''',
    "Loess": '''
class Loess(RegressorMixin, BaseEstimator):
    """At each x, a polynomial fitted to the nearest rows with tricube weights."""

    def __init__(self, span, degree):
        self.span, self.degree = span, degree

    def fit(self, X, y):
        self.x_, self.y_ = np.ravel(X).astype(float), np.asarray(y)
        return self

    def at(self, x):
        gaps, count = self.x_ - x, int(min(self.span, 1) * len(self.x_) + 1e-5)
        reach = np.sort(abs(gaps))[count - 1] * np.sqrt(max(self.span, 1))
        weights = (1 - abs(gaps / reach) ** 3).clip(0) ** 3
        return np.polyfit(gaps, self.y_, self.degree, w=np.sqrt(weights))[-1]

    def predict(self, X):
        return np.array([self.at(x) for x in np.ravel(X)])
''',
    "PrunedTreeRegressor": _PRUNED.format(kind="Regressor", classes=""),
    "PrunedTreeClassifier": _PRUNED.format(
        kind="Classifier", classes="\n        self.classes_ = self.tree_.classes_"
    )
    + """
    def predict_proba(self, X):
        return self.tree_.predict_proba(X)
""",
}
"""By name. Each needs only those before it."""
