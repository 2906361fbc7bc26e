"""Other libraries' models, adjusted to the conventions of R that ours follow."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


class UnbiasedLda(LinearDiscriminantAnalysis):
    """scikit-learn divides the pooled covariance by n, and MASS by n − K."""

    def fit(self, x, y):
        super().fit(x, y)
        share, logs = 1 - len(self.classes_) / len(y), np.log(self.priors_)
        logs = np.diff(logs) if len(logs) == 2 else logs
        self.coef_, self.intercept_ = share * self.coef_, share * (self.intercept_ - logs) + logs
        return self
