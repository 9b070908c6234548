package dev.berth.cli.usage;

import dev.berth.cli.text.Text;
import dev.berth.web.wire.UsageAnswer;
import dev.berth.web.wire.UsageAnswer.UsageGap;
import dev.berth.web.wire.UsageAnswer.UsageHours;
import dev.berth.web.wire.UsageAnswer.UsageOfResource;
import dev.berth.web.wire.UsageAnswer.UsageRow;
import java.io.IOException;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/**
 * Rows that a spreadsheet can add up: no hour is in two of them, so there are no totals and no sums
 * for parents. A gap is a row without figures.
 */
public final class UsageCsv {
  private static final CSVFormat FORMAT =
      CSVFormat.DEFAULT.builder().setRecordSeparator('\n').get();

  /**
   * Where a spreadsheet may begin a formula. Some take full-width signs, or split at semicolons.
   */
  private static final Pattern FORMULA = Pattern.compile("(^|;)(?=[\\s\"]*[-=+@＝＋－＠])");

  private UsageCsv() {}

  public static void print(UsageAnswer answer, PrintWriter out) throws IOException {
    List<String> header =
        List.of(
            "kind",
            "since",
            "until",
            answer.by(),
            "parent",
            "resource",
            "unit",
            "used",
            "entitled",
            "borrowed",
            "guaranteed",
            "lent",
            "lost",
            "waited");
    printRow(header, out);
    for (UsageOfResource resource : answer.resources()) {
      for (UsageRow row : resource.rows()) {
        UsageHours hours = row.leaf() ? row.hours() : row.own();
        if (hours != null) {
          printRow(
              Arrays.asList(
                  "usage",
                  answer.since(),
                  answer.until(),
                  row.name(),
                  row.parent(),
                  resource.resource(),
                  resource.unit(),
                  hours.used(),
                  hours.entitled(),
                  hours.borrowed(),
                  hours.guaranteed(),
                  hours.lent(),
                  hours.lost(),
                  hours.waited()),
              out);
        }
      }
    }
    for (UsageGap gap : answer.gaps()) {
      String[] cells = {"gap", gap.since(), gap.until()};
      printRow(Arrays.asList(Arrays.copyOf(cells, header.size())), out);
    }
  }

  private static void printRow(List<? extends @Nullable Object> cells, PrintWriter out)
      throws IOException {
    FORMAT.printRecord(out, cells.stream().map(UsageCsv::cell).toArray());
  }

  private static String cell(@Nullable Object value) {
    if (value instanceof Double figure) {
      return BigDecimal.valueOf(figure).stripTrailingZeros().toPlainString();
    }
    return value == null ? "" : FORMULA.matcher(Text.printable(value.toString())).replaceAll("$1'");
  }
}
