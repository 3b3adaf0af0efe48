/** Rows go in and come out as copies, and an id is never used twice. */
export class Table {
  #rows = new Map();
  #nextId = 1;

  insert(fields) {
    const id = this.#nextId++;
    this.#rows.set(id, structuredClone({ ...fields, id }));
    return this.find(id);
  }

  find(id) {
    return structuredClone(this.#rows.get(id));
  }

  where(matches) {
    return structuredClone([...this.#rows.values()].filter(matches));
  }

  all() {
    return this.where(() => true);
  }

  update(id, changes) {
    const row = this.#rows.get(id);
    if (!row) throw new Error(`No row ${id}`);
    Object.assign(row, structuredClone(changes));
  }

  delete(id) {
    this.#rows.delete(id);
  }
}
