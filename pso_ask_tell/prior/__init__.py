"""What earlier searches and the user's beliefs say about where to look."""
