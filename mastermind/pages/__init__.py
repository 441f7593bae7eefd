"""The pages that cover the board, such as help and the review. They only make text."""
