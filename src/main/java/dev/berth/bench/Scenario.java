package dev.berth.bench;

/** A state of the cluster in which the contenders are compared. */
public enum Scenario {
  EMPTY("An empty cluster, with its nodes created rack by rack"),
  INTERLEAVED("An empty cluster, with its racks interleaved"),
  FRAGMENTED("A cluster that is 70% full, each node by chance between 40% and 100%"),
  BACKLOG("Berth behind a backlog over its queue's maximum, while bound pods change");

  private final String title;

  Scenario(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }
}
