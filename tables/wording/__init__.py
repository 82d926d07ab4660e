"""Rules and events as sentences, for the players' pages and the console alike."""
