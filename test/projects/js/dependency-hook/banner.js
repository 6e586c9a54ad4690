export const banner = (count) => (count > 0 ? 'news' : 'quiet');
