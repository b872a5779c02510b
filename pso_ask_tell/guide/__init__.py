"""The model of the results so far that picks among a swarm's possible moves."""
