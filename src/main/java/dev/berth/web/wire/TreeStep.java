package dev.berth.web.wire;

import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** One step of an explanation. */
public record TreeStep(
    @Schema(
            description =
                "Such as queue, workload, request, nodes or victim. More kinds may be added")
        String kind,
    @Schema(description = "(hidden) if the caller may not see its namespace") String name,
    @Nullable String namespace,
    @Schema(description = "Placed, Waiting, Rejected, Skipped, Evicted or Info") String state,
    String diagnostic,
    List<Figure> figures,
    @Schema(description = "How many nodes or pods the step covers") int count,
    @Schema(description = "A sample of those nodes") List<String> nodes,
    List<TreeStep> children) {

  /** A named number, such as what is required or available of one resource. */
  public record Figure(String name, @Nullable String resource, String value) {}
}
