package dev.berth.core.usage;

import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a {@link UsageQuery}.
 *
 * @param period what was asked for, widened to the whole hours or days that are kept, and ending no
 *     later than the present
 * @param rows by name, and then by resource
 * @param series for each resource, the sum of all that the query counts, in order of time. An hour
 *     or a day of which nothing is known has no point
 * @param gaps the parts of the period in which nothing measured, in order
 * @param problems a sentence for each stored object that could not be read. Its time is a gap
 */
public record UsageReport(
    Span period,
    List<Row> rows,
    SortedMap<String, List<Point>> series,
    List<Span> gaps,
    List<String> problems) {
  /**
   * One resource of a queue, a namespace or a partition. A namespace has no guarantee, and so lends
   * nothing.
   *
   * @param parent a queue's latest parent in the period; null under the root, and for other rows
   * @param leaf false for a queue whose hours include those of other rows
   */
  public record Row(
      String name, @Nullable String parent, boolean leaf, String resource, Hours hours) {}

  /**
   * One hour or one day. Its hours divided by its length are the average amounts in it.
   *
   * @param span cut short at the present
   * @param measured how much of it is in no gap
   */
  public record Point(Span span, Duration measured, Hours hours) {}
}
