it('fills the cache', () => void require('..').square(3));
