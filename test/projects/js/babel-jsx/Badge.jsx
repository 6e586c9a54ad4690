export const Badge = ({ count }) => <b className="badge">{count > 9 ? 'many' : count}</b>;
