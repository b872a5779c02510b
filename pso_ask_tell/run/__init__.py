"""The run loop behind `minimize` and the scikit-learn estimators."""
