package dev.berth.bench;

/** A state of the cluster in which the contenders are compared. */
public enum Scenario {
  EMPTY("An empty cluster, with its nodes created rack by rack"),
  INTERLEAVED("An empty cluster, with its racks interleaved"),
  FRAGMENTED("A cluster that is 70% full, each node by chance between 40% and 100%"),
  DEVICES("An empty cluster, where each pod claims 4 of a node's 8 GPUs from a template"),
  BACKLOG("Berth behind a backlog over its queue's maximum, while bound pods change"),
  CROWDED("Berth behind a backlog that lacks only room, while bound pods change"),
  COSTLY("Single pods, one after another, while another queue submits what is costly to plan"),
  RECLAIM("Single pods, one after another, that each evict a borrower that exits at once");

  private final String title;

  Scenario(String title) {
    this.title = title;
  }

  boolean needsJobs() {
    return this != EMPTY && this != INTERLEAVED && this != FRAGMENTED;
  }

  public String title() {
    return title;
  }
}
