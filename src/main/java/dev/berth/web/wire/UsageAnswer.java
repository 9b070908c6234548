package dev.berth.web.wire;

import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The resource-hours of a period. */
public record UsageAnswer(
    @Schema(description = "The start of the period that the figures cover") String since,
    @Schema(description = "Its end, which is not in it, and is never after the present")
        String until,
    @Schema(description = "Whether it was widened to the whole hours or days that are kept")
        boolean widened,
    @Schema(description = "What the rows are: queue, namespace or partition") String by,
    @Schema(description = "Whether only some namespaces' pods are counted") boolean partial,
    @Schema(description = "Devices first, then cpu and memory") List<UsageOfResource> resources,
    @Schema(description = "When nothing measured. If there are any, the figures may be too low")
        List<UsageGap> gaps,
    List<String> warnings) {

  /** All that is known of one resource. */
  public record UsageOfResource(
      String resource,
      @Schema(description = "Of every figure, such as GPU-hours, core-hours or GiB-hours")
          String unit,
      UsageHours total,
      @Schema(description = "The largest user first, and a queue's children after it")
          List<UsageRow> rows,
      @Schema(
              description =
                  "The total by the day, and by the hour for recent days. A time of which nothing"
                      + " is known has no point")
          List<UsagePoint> series) {}

  /** A queue, a namespace or a partition, which may have been deleted since. */
  public record UsageRow(
      String name,
      @Schema(description = "A queue's latest parent in the period") @Nullable String parent,
      @Schema(description = "False for a queue whose hours include those of the queues under it")
          boolean leaf,
      UsageHours hours,
      @Schema(
              description =
                  "The part of a parent's hours that is in no queue under it: the guarantee that it"
                      + " kept, and what it used as a leaf")
          @Nullable UsageHours own) {}

  /** One hour or one day. */
  public record UsagePoint(
      String since,
      String until,
      @Schema(description = "How much of it is in no gap") long measuredSeconds,
      UsageHours hours) {}

  /** A time in which nothing measured. */
  public record UsageGap(String since, String until) {}

  /** Hours of one resource. */
  public record UsageHours(
      @Schema(description = "What pods on nodes requested: entitled and borrowed together")
          double used,
      @Schema(description = "The part within their queue's guarantee") double entitled,
      @Schema(description = "The part beyond it") double borrowed,
      @Schema(description = "The guarantee, used or not; absent for a namespace")
          @Nullable Double guaranteed,
      @Schema(
              description =
                  "The idle guarantee that borrowers used; absent for a namespace, and in a"
                      + " partial answer")
          @Nullable Double lent,
      @Schema(description = "The runs of pods that Berth evicted, counted at each eviction")
          double lost,
      @Schema(description = "What pods requested while they had no node") double waited) {}
}
