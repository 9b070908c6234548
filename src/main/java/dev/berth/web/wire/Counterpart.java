package dev.berth.web.wire;

import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The other side of an eviction: a victim's asker, or an asker's first victim. */
public record Counterpart(
    @Schema(description = "pod or gang") String kind,
    @Nullable String namespace,
    @Schema(description = "(hidden) if the caller may not see its namespace") String name,
    String queue) {
  @Override
  public String toString() {
    return namespace == null ? name : namespace + "/" + name;
  }
}
