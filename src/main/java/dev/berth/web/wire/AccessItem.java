package dev.berth.web.wire;

import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/** A queue that a namespace may use, and its headroom. */
public record AccessItem(
    String name,
    @Schema(
            description =
                "The service accounts whose pods come here with no label; * is every one that no mapping rule sends elsewhere")
        List<String> withoutLabel,
    @Schema(description = "The service accounts whose pods may ask for it by label, likewise")
        List<String> withLabel,
    @Schema(description = "The guarantee less the usage, for every resource that it covers")
        Map<String, String> guaranteeLeft,
    @Schema(
            description =
                "What is left under the tightest maximum, its own or an ancestor's; a resource that is absent has no limit")
        Map<String, String> maximumLeft,
    @Schema(description = "Whether it or an ancestor is stopped, so that it takes no new workload")
        boolean stopped,
    @Schema(
            description =
                "The namespace's users there, if the queue has rules for users; NAMESPACE/* is any other service account")
        List<UserItem> users,
    @Schema(
            description =
                "Its headroom in each Partition that it may use. That above is of the default partition")
        List<Headroom> partitions) {

  /** A queue's headroom in one Partition. */
  public record Headroom(
      String partition,
      @Schema(description = "Whether pods that name no partition come here") boolean withoutLabel,
      Map<String, String> guaranteeLeft,
      Map<String, String> maximumLeft) {}
}
