export const send = () => process.abort();
