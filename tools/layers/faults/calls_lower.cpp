int lower();

int main() { return lower(); }
