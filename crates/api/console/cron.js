// The common cron lines, in words.

const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
/** @type {Record<string, string>} */
const WORDS = { '@hourly': '0 * * * *', '@daily': '0 0 * * *', '@weekly': '0 0 * * 0', '@monthly': '0 0 1 * *' };

/** @param {string} weekdays */
function daysInWords(weekdays) {
  const day = (/** @type {string} */ name) => (/^\d$/.test(name) ? DAYS[Number(name)] : DAYS.find((whole) => whole.slice(0, 3).toLowerCase() === name.toLowerCase()));
  const spans = weekdays.split(',').map((span) => span.split('-').map(day));
  return spans.flat().every(Boolean) ? spans.map((span) => span.join(' to ')).join(', ') : undefined;
}

/** Nothing for a line that is harder, which is better read as it stands. @param {string} cron */
export function cronInWords(cron) {
  const [minute, hour, date, month, weekdays = '', ...more] = (WORDS[cron.trim()] ?? cron).trim().split(/\s+/);
  if (more.length > 0 || month !== '*' || (date !== '*' && weekdays !== '*')) return undefined;
  const days = date !== '*' ? /^\d+$/.test(date) && `on day ${date} of each month` : weekdays === '*' ? 'every day' : daysInWords(weekdays);
  const step = minute.match(/^\*\/(2|3|4|5|6|10|12|15|20|30)$/)?.[1];
  const clock = (/** @type {string} */ own) => `${own.padStart(2, '0')}:${minute.padStart(2, '0')}`;
  const hourly = minute === '*' ? 'Every minute' : step ? `Every ${step} minutes` : /^\d+$/.test(minute) && `At minute ${minute} of every hour`;
  const times = hour === '*' ? hourly : /^\d+ \d+(,\d+)*$/.test(`${minute} ${hour}`) && `At ${hour.split(',').map(clock).join(' and ')}`;
  return (times && days && `${times}, ${days}`) || undefined;
}
