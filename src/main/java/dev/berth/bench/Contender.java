package dev.berth.bench;

/** A way to schedule the jobs. */
public enum Contender {
  STOCK("stock"),
  /** The nearest that the stock scheduler comes to keeping a job in a rack. */
  AFFINITY("stock with affinity"),
  BERTH("berth"),
  GANGS("berth with gangs"),
  /** Each pod is created with the gate, which the webhook adds only to those that would wait. */
  GATED("berth with gates");

  private final String title;

  Contender(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }

  boolean usesBerth() {
    return this != STOCK && this != AFFINITY;
  }
}
