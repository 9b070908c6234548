package dev.berth.web.wire;

import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** Another pod or gang: a victim's asker, an asker's first victim, or a node's holder. */
public record Counterpart(
    @Schema(
            description =
                "pod or gang; in waitsFor, workload stands for a pod that does not exist yet")
        String kind,
    @Nullable String namespace,
    @Schema(description = "(hidden) if the caller may not see its namespace") String name,
    @Schema(description = "Empty for an unmanaged pod") String queue) {
  @Override
  public String toString() {
    return namespace == null ? name : namespace + "/" + name;
  }
}
