#include "engine/account.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/assert.h"
#include "engine/health.h"
#include "os/clock.h"

enum {
    NOTABLE_LOSSES = 3 /* shares in a row */
};

static const adit_setup *setup_of(const adit_account *account)
{
    return adit_shared_setup(account->shared);
}

static const char *name_of(const adit_account *account)
{
    return setup_of(account)->settings.coins[account->coin]->name;
}

/* What goes in front of "job" and "share": the algorithm's name, if there are two. */
static adit_label qualifier(const adit_account *account)
{
    adit_label label = {""};
    if (setup_of(account)->settings.coin_count > 1)
        snprintf(label.text, sizeof label.text, "%s ", name_of(account));
    return label;
}

static adit_miner_report miner_of(const adit_account *account, size_t device)
{
    adit_device_record record;
    adit_shared_inspect(account->shared, &record, device);
    return record.report.miners[account->coin];
}

static void post(adit_account *account, const adit_job *job)
{
    adit_shared_post(account->shared, account->coin, job);
    account->job = job;
    account->exhausted = false;
}

static void on_job(void *context, const adit_job *job)
{
    adit_account *account = context;
    if (account->closing || account->failure.code != ADIT_E_NONE || (!job && !account->job))
        return;
    post(account, job);

    adit_log *log = setup_of(account)->log;
    if (!job) {
        adit_log_limited(log, &account->job_lines, ADIT_LOG_INFO, "no %swork for now",
                         qualifier(account).text);
        return;
    }
    account->height = job->height;
    account->difficulty = job->difficulty;
    adit_log_limited(log, &account->job_lines, ADIT_LOG_INFO,
                     "new %sjob %s: height %" PRIu64 ", difficulty %s", qualifier(account).text,
                     job->name, job->height, adit_si(job->difficulty, "").text);
}

static adit_label round_trip_text(double seconds)
{
    adit_label label = {""};
    if (seconds > 0)
        snprintf(label.text, sizeof label.text, ", %.0f ms", 1e3 * seconds);
    return label;
}

static void tell_of_share(adit_account *account, const adit_solution *solution,
                          adit_verdict verdict, const char *reason, double seconds)
{
    static const adit_tone tones[] = {ADIT_LOG_GOOD, ADIT_LOG_INFO, ADIT_LOG_WARNING,
                                      ADIT_LOG_WARNING};
    uint64_t settled = 0;
    for (size_t i = 0; i < ADIT_VERDICTS; i++)
        settled += account->shares[i];
    const adit_setup *setup = setup_of(account);
    adit_log_limited(setup->log, &account->verdict_lines[verdict], tones[verdict],
                     "%s: %sshare %s (%" PRIu64 " of %" PRIu64 "), difficulty %s%s%s%.200s",
                     setup->devices.at[solution->finder].label, qualifier(account).text,
                     adit_verdict_name(verdict), account->shares[verdict], settled,
                     adit_si(solution->job->difficulty, "").text, round_trip_text(seconds).text,
                     *reason ? ": " : "", reason);
}

/* The source announces a block that its node took; this line adds only whose find it was. */
static void tell_of_block(adit_account *account, const adit_solution *solution,
                          adit_verdict verdict, const char *reason, double seconds)
{
    const adit_setup *setup = setup_of(account);
    adit_log_limited(setup->log, &account->verdict_lines[verdict],
                     verdict <= ADIT_STALE ? ADIT_LOG_INFO : ADIT_LOG_WARNING,
                     "%s: %sblock %s%s%.400s (height %" PRIu64 "%s)",
                     setup->devices.at[solution->finder].label, qualifier(account).text,
                     adit_verdict_name(verdict), *reason ? ": " : "", reason, solution->job->height,
                     round_trip_text(seconds).text);
}

/* A run of lost shares is an event, and so is its end. Every lost block is one. */
static void note_losses(adit_account *account, const adit_solution *solution, adit_verdict verdict,
                        const char *reason)
{
    adit_log *log = setup_of(account)->log;
    const uint64_t before = account->lost_in_a_row;
    const char *name = adit_verdict_name(verdict), *colon = *reason ? ": " : "";
    account->lost_in_a_row = verdict == ADIT_ACCEPTED || solution->is_block ? 0 : before + 1;
    if (solution->is_block && verdict != ADIT_ACCEPTED)
        adit_note_event(log, ADIT_EVENT_REJECTS, ADIT_LOG_WARNING, "%sblock %" PRIu64 " was %s%s%s",
                        qualifier(account).text, solution->job->height, name, colon, reason);
    else if (account->lost_in_a_row == NOTABLE_LOSSES)
        adit_note_event(log, ADIT_EVENT_REJECTS, ADIT_LOG_WARNING,
                        "%d %sshares in a row were lost; the last was %s%s%s", NOTABLE_LOSSES,
                        qualifier(account).text, name, colon, reason);
    else if (verdict == ADIT_ACCEPTED && before >= NOTABLE_LOSSES)
        adit_note_event(log, ADIT_EVENT_RECOVERY, ADIT_LOG_GOOD,
                        "%sshares are accepted again, after %" PRIu64 " were lost",
                        qualifier(account).text, before);
}

static void on_verdict(void *context, const adit_solution *solution, adit_verdict verdict,
                       const char *reason, double seconds)
{
    adit_account *account = context;
    adit_earnings *earnings = &account->devices[solution->finder];
    ADIT_ASSERT(account->outstanding > 0); /* each solution gets one verdict */
    account->outstanding--;
    account->shares[verdict]++;
    earnings->shares[verdict]++;
    if (verdict == ADIT_ACCEPTED) {
        earnings->accepted_hashes += solution->job->difficulty;
        account->arrears.cause = ADIT_HEALTHY;
    }
    note_losses(account, solution, verdict, reason);
    (solution->is_block ? tell_of_block : tell_of_share)(account, solution, verdict, reason,
                                                         seconds);
}

static void on_fatal(void *context, const adit_error *err)
{
    adit_account *account = context;
    if (account->closing || account->failure.code != ADIT_E_NONE)
        return;
    account->failure = *err;
    post(account, NULL);
}

static adit_miner_report with_earlier(const adit_earnings *earnings, const adit_miner_report *miner)
{
    const adit_miner_report *earlier = &earnings->earlier;
    return (adit_miner_report){.hashes = earlier->hashes + miner->hashes,
                               .hardware_errors = earlier->hardware_errors + miner->hardware_errors,
                               .began = earlier->began > 0 ? earlier->began : miner->began,
                               .table_seconds = earlier->table_seconds + miner->table_seconds};
}

static adit_tally tally_of(const adit_account *account, size_t device,
                           const adit_miner_report *miner, double now)
{
    const adit_earnings *earnings = &account->devices[device];
    const adit_miner_report all = with_earlier(earnings, miner);
    const double seconds = all.hashes > 0 && now > all.began ? now - all.began : NAN;
    adit_tally tally = {.rate = adit_rate_meter_read(&account->meters[device], now, miner->hashes),
                        .mean_rate = (double)all.hashes / seconds,
                        .pool_rate = earnings->accepted_hashes / seconds,
                        .hashes = all.hashes,
                        .verified = earnings->verified,
                        .hardware_errors = all.hardware_errors};
    memcpy(tally.shares, earnings->shares, sizeof tally.shares);
    return tally;
}

/* A sum is known as soon as one of its terms is. */
static double add_known(double sum, double term)
{
    return isnan(sum) ? term : isnan(term) ? sum : sum + term;
}

static void add_tally(adit_tally *total, const adit_tally *tally)
{
    total->rate = add_known(total->rate, tally->rate);
    total->mean_rate = add_known(total->mean_rate, tally->mean_rate);
    total->pool_rate = add_known(total->pool_rate, tally->pool_rate);
    total->hashes += tally->hashes;
    total->verified += tally->verified;
    total->hardware_errors += tally->hardware_errors;
    for (size_t i = 0; i < ADIT_VERDICTS; i++)
        total->shares[i] += tally->shares[i];
}

static double on_hashrate(void *context)
{
    const adit_account *account = context;
    double rate = NAN;
    for (size_t i = 0; i < setup_of(account)->devices.count; i++) {
        adit_device_record record;
        adit_shared_inspect(account->shared, &record, i);
        const adit_miner_report *miner = &record.report.miners[account->coin];
        if (record.report.state == ADIT_MINING)
            rate = add_known(rate, tally_of(account, i, miner, adit_now()).rate);
    }
    return rate;
}

adit_listener adit_account_listener(adit_account *account)
{
    return (adit_listener){.context = account,
                           .job = on_job,
                           .verdict = on_verdict,
                           .fatal = on_fatal,
                           .hashrate = on_hashrate};
}

static void report_exhaustion(adit_account *account, const adit_job *job)
{
    if (job != account->job || account->exhausted || account->closing)
        return;
    account->exhausted = true;
    adit_log_limited(setup_of(account)->log, &account->exhaustion_lines, ADIT_LOG_WARNING,
                     "%sjob %s is exhausted: all of its %.0f nonces are used, and the devices wait "
                     "for new work; if this is common, use a pool with a shorter nonce prefix",
                     qualifier(account).text, job->name,
                     (double)(job->last_nonce - job->first_nonce) + 1);
    if (account->source->ops->exhausted)
        account->source->ops->exhausted(account->source, job);
}

void adit_account_deliver(adit_account *account, const adit_finding *finding)
{
    if (finding->exhausted) {
        report_exhaustion(account, finding->solution.job);
        return;
    }
    account->devices[finding->solution.finder].verified++;
    account->outstanding++;
    account->source->ops->submit(account->source, &finding->solution);
}

void adit_account_sample(adit_account *account, double now)
{
    for (size_t i = 0; i < setup_of(account)->devices.count; i++) {
        const adit_miner_report miner = miner_of(account, i);
        if (miner.hashes > 0) /* the first launch may include a driver's compiling */
            adit_rate_meter_note(&account->meters[i], now, miner.hashes);
    }
}

size_t adit_account_blocks_waiting(const adit_account *account)
{
    const adit_source *source = account->source;
    adit_source_status statuses[ADIT_MAX_ENDPOINTS];
    const size_t count = source ? source->ops->status(source, statuses, ADIT_MAX_ENDPOINTS) : 0;
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++)
        waiting += statuses[i].blocks_waiting;
    return waiting;
}

adit_earnings adit_account_earnings(const adit_account *account, size_t device)
{
    adit_earnings earnings = account->devices[device];
    const adit_miner_report miner = miner_of(account, device);
    earnings.earlier = with_earlier(&earnings, &miner);
    earnings.shares[ADIT_UNANSWERED] = earnings.verified - earnings.shares[ADIT_ACCEPTED] -
                                       earnings.shares[ADIT_STALE] - earnings.shares[ADIT_REJECTED];
    return earnings;
}

static size_t statuses_of(const adit_account *account,
                          adit_source_status statuses[ADIT_MAX_ENDPOINTS])
{
    size_t count = account->last_status_count;
    if (account->source)
        count = account->source->ops->status(account->source, statuses, ADIT_MAX_ENDPOINTS);
    else
        memcpy(statuses, account->last_statuses, sizeof account->last_statuses);
    for (size_t i = 0; i < count; i++) {
        statuses[i].jobs += account->earlier[i].jobs;
        statuses[i].reconnects += account->earlier[i].reconnects;
        for (size_t fate = 0; fate < ADIT_BLOCK_FATES; fate++)
            statuses[i].blocks[fate] += account->earlier[i].blocks[fate];
    }
    return count;
}

void adit_account_source_totals(const adit_account *account,
                                adit_source_totals totals[ADIT_MAX_ENDPOINTS])
{
    adit_source_status statuses[ADIT_MAX_ENDPOINTS];
    const size_t count = statuses_of(account, statuses);
    for (size_t i = 0; i < count; i++) {
        totals[i] = (adit_source_totals){statuses[i].jobs, statuses[i].reconnects, {0}};
        memcpy(totals[i].blocks, statuses[i].blocks, sizeof totals[i].blocks);
    }
}

void adit_account_close_source(adit_account *account)
{
    adit_source *source = account->source;
    if (!source)
        return;
    account->last_status_count =
        source->ops->status(source, account->last_statuses, ADIT_MAX_ENDPOINTS);
    source->ops->close(source);
    account->source = NULL;
}

void adit_account_set_source(adit_account *account, adit_source *source)
{
    if (account->source) {
        adit_account_close_source(account);
        for (size_t i = 0; i < account->last_status_count; i++)
            for (size_t fate = 0; fate < ADIT_BLOCK_FATES; fate++)
                account->earlier_blocks[fate] +=
                    account->last_statuses[i].blocks[fate] + account->earlier[i].blocks[fate];
        memset(account->earlier, 0, sizeof account->earlier);
        account->failure.code = ADIT_E_NONE;
        account->arrears.cause = ADIT_HEALTHY;
        post(account, NULL);
    }
    account->source = source;
}

void adit_account_describe(adit_account *account, adit_snapshot *snapshot, double now)
{
    adit_coin_snapshot *coin = &snapshot->coins[account->coin];
    *coin = (adit_coin_snapshot){.algorithm = name_of(account),
                                 .coin = setup_of(account)->settings.coins[account->coin]->coin,
                                 .has_work = account->job && !account->exhausted,
                                 .height = account->height,
                                 .difficulty = account->difficulty > 0 ? account->difficulty : NAN,
                                 .total = {.rate = NAN, .mean_rate = NAN, .pool_rate = NAN}};
    coin->source_count = statuses_of(account, coin->sources);
    memcpy(coin->blocks, account->earlier_blocks, sizeof coin->blocks);
    for (size_t i = 0; i < coin->source_count; i++)
        for (size_t fate = 0; fate < ADIT_BLOCK_FATES; fate++)
            coin->blocks[fate] += coin->sources[i].blocks[fate];
    coin->health = account->failure.code == ADIT_E_NONE
                       ? adit_judge_coin(&account->arrears, coin->sources, coin->source_count)
                       : adit_unhealthy(ADIT_SOURCE_DOWN, "%s has stopped: %s", name_of(account),
                                        account->failure.message);

    for (size_t i = 0; i < snapshot->device_count; i++) {
        const adit_miner_report miner = miner_of(account, i);
        adit_device_snapshot *device = &snapshot->devices[i];
        device->tally[account->coin] = tally_of(account, i, &miner, now);
        device->kernel[account->coin] = miner.kernel;
        device->outgrown_at[account->coin] = miner.outgrown_at;
        device->table_seconds += with_earlier(&account->devices[i], &miner).table_seconds;
        add_tally(&coin->total, &device->tally[account->coin]);
    }
}
