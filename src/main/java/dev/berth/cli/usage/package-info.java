/** Resource-hours as tables, and as CSV. */
@NullMarked
package dev.berth.cli.usage;

import org.jspecify.annotations.NullMarked;
