"""Drive the search yourself."""

from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

from pso_ask_tell import Categorical, Float, Int, Optimizer

X, y = load_wine(return_X_y=True)
space = {
    "max_depth": Int(1, 12),
    "ccp_alpha": Float(1e-4, 0.3, log=True),
    "max_features": Categorical([None, "sqrt", 0.5]),
}
optimizer = Optimizer(space, direction="maximize", seed=0)
for _ in range(30):
    candidate = optimizer.ask()
    tree = DecisionTreeClassifier(**candidate.params, random_state=0)
    optimizer.tell(candidate, cross_val_score(tree, X, y).mean())

print(f"Best settings: {optimizer.best.params}, accuracy {optimizer.best.value:.3f}")
