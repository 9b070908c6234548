package dev.berth.web.wire;

import java.util.List;
import java.util.Map;

/** A queue that a namespace may use, and its headroom. */
public record AccessItem(
    String name,
    @Meaning(
            "The service accounts whose pods come here with no label; * is every one that no mapping rule sends elsewhere")
        List<String> withoutLabel,
    @Meaning("The service accounts whose pods may ask for it by label, likewise")
        List<String> withLabel,
    @Meaning("The guarantee less the usage, for every resource that it covers")
        Map<String, String> guaranteeLeft,
    @Meaning(
            "What is left under the tightest maximum, its own or an ancestor's; a resource that is absent has no limit")
        Map<String, String> maximumLeft,
    @Meaning("Whether it or an ancestor is stopped, so that it takes no new workload")
        boolean stopped,
    @Meaning(
            "The namespace's users there, if the queue has rules for users; NAMESPACE/* is any other service account")
        List<UserItem> users,
    @Meaning(
            "Its headroom in each Partition that it may use. That above is of the default partition")
        List<Headroom> partitions) {

  /** A queue's headroom in one Partition. */
  public record Headroom(
      String partition,
      @Meaning("Whether pods that name no partition come here") boolean withoutLabel,
      Map<String, String> guaranteeLeft,
      Map<String, String> maximumLeft) {}
}
