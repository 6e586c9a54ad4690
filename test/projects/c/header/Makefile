test:
	$(CC) -Wall -Wextra -Werror -o run tests/main.c tests/other.c
	./run
