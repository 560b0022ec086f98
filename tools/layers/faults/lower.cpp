int upper();

int lower() { return upper(); }
