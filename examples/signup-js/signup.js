import { isStrong } from './password.js';

export class Signup {
  constructor(users, mail) {
    this.users = users;
    this.mail = mail;
  }

  async register(email, password) {
    if (!isStrong(password)) throw new RangeError('The password is too weak');
    if (await this.users.exists(email)) throw new Error('That address is taken');
    const user = await this.users.create(email);
    await this.mail.send(email, 'welcome');
    return user;
  }
}
