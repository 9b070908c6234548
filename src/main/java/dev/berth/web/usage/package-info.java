/** The route for resource-hours: the period that is asked for, and what a caller may see of it. */
@NullMarked
package dev.berth.web.usage;

import org.jspecify.annotations.NullMarked;
