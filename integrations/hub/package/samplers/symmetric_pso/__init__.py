from pso_ask_tell import SymmetricPSOPruner, SymmetricPSOSampler

__all__ = ["SymmetricPSOPruner", "SymmetricPSOSampler"]
