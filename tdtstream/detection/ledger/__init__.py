"""What is true: articles, topics, storylines, bans and corrections. It knows no vector."""
