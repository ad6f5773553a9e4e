tenure_layer(tenure_check_excuses SOURCES doubts.cpp excuses.cpp hidden_order.cpp USES tenure_check_words)
