CFLAGS = -std=c89 -pedantic -Wall -Wextra -Werror

test: test_ring
	./test_ring

test_ring: test_ring.o src/ring.o
	$(CC) -o $@ test_ring.o src/ring.o
