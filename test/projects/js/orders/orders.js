export class Orders {
  constructor(store, mail) {
    this.store = store;
    this.mail = mail;
  }

  async cancel(id) {
    const order = await this.store.find(id);
    if (order.state === 'shipped') throw new RangeError('It has been shipped');
    await this.mail.send(order.email, 'cancelled');
    return { ...order, state: 'cancelled' };
  }

  feeFor(order) {
    return order.total >= 5000 ? 0 : 300;
  }
}
