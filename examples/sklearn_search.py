"""A `RandomizedSearchCV` program with the class name changed."""

from scipy.stats import loguniform
from sklearn.datasets import load_breast_cancer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from pso_ask_tell import PSOSearchCV

distributions = {
    "standardscaler": [StandardScaler(), MinMaxScaler()],
    "svc__C": loguniform(1e-2, 1e3),
    "svc__gamma": loguniform(1e-4, 1),
    "svc__class_weight": [None, "balanced"],
}
search = PSOSearchCV(
    make_pipeline(StandardScaler(), SVC()), distributions, n_iter=25, random_state=0
)
search.fit(*load_breast_cancer(return_X_y=True))
print(f"Best settings: {search.best_params_}, accuracy {search.best_score_:.3f}")
