/** Resource-hours: the totals of each hour or day, and the reports that are made of them. */
@NullMarked
package dev.berth.core.usage;

import org.jspecify.annotations.NullMarked;
