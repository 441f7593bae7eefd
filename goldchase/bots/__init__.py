"""Computer players: `brain` decides, `tactics` plans ahead, and `processes` starts them."""
