"""What a log's requests mean: their price, the worst moment, storms, findings, and the lines that sent them."""
