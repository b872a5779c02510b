from pso_ask_tell import SymmetricPSOSampler

__all__ = ["SymmetricPSOSampler"]
