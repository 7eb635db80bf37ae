import type { ServerKind } from "../../model/purpose.js";

/**
 * The everyday words of each kind of server. The first line has the topics, which point to such a server as a whole.
 * Each further line has words that people use, then `>`, then the words that tools use for the same thing.
 */
export const DOMAINS: Record<ServerKind, string> = {
  browser: `browser web website site webpage page url link button form tab popup dropdown checkbox login
    go, open, visit, load, browse, reload, refresh, website, site, url > navigate, goto
    press, tap, hit, push, button, link, tick, check, checkbox, submit > click
    enter, write, input, box, field > type, fill
    choose, pick, dropdown, menu > select
    read, see, say, look, text, content > snapshot, text, content
    picture, image, photo, capture, look > screenshot
    popup, alert, confirm, prompt > dialog
    javascript, js, script > evaluate
    error, log, warning > console
    api, traffic, http, xhr > network
    window, viewport, size > resize
    previous > back
    mouse > hover
    shortcut, keyboard > key
    attach > upload`,
  phone: `phone mobile device app simulator emulator tablet iphone android
    phone, simulator, emulator, tablet, iphone > device
    tap, press, touch > click, tap
    scroll > swipe
    open > launch
    quit, close > terminate
    enter, write > type
    picture, image, photo, capture > screenshot
    rotate, landscape, portrait > orientation
    video > recording`,
  database: `database db sql table row column record schema query index
    database, db, row, record, count, total, sum, average, select, insert, join, query, table, migration > sql, query
    table, column, field, structure, schema, index, view > schema, describe, object, table`,
  records: `database db table row column record collection
    row, entry, item > record, document
    column, attribute > field
    column, structure, field > schema, describe
    table > collection`,
  git: `git repository repo commit branch stage uncommitted
    change, modify, edit, difference, compare, uncommitted > diff, status
    history, recent, last, commits, who > log
    switch > checkout
    stage, track > add
    unstage, undo > reset, revert, restore
    save > commit
    upload, publish > push`,
  forge: `repository repo pr issue bug ticket fork release review
    pr, mr, pull request, merge request > pull request, merge request
    bug, ticket, task > issue
    repo, project > repository
    file, report, raise > create
    close, reopen, assign, label > update
    reply, respond, answer > comment, note
    approve > review
    ci, build, check, test, pipeline > workflow, action, pipeline, job
    history > commit
    readme, source > file content
    vulnerability, security > alert
    version > release, tag`,
  tracker: `ticket issue bug task sprint story epic
    ticket, bug, task, story > issue, task, card
    file, report, raise > create, add
    close, reopen, resolve, assign > update, transition
    reply, respond, answer > comment`,
  builds: `ci build pipeline test job
    ci, build > pipeline, workflow, job
    break, broken, red, error > failure, log
    green, pass > status, result
    retry > rerun
    revert, undo > rollback`,
  files: `file folder directory disk path
    folder, dir > directory
    open, say, content, cat > read
    rename > move
    size, big, large, permission, modified > info, size, stat
    replace, fix > edit
    create, save > write
    grep > search
    structure, hierarchy > tree
    image, picture, photo, audio > media`,
  shell: `terminal shell command process program
    program, command, terminal, shell, script > process, command
    run > start`,
  spreadsheet: `spreadsheet excel workbook worksheet sheet cell row column xlsx formula
    spreadsheet, workbook, worksheet, tab > sheet
    put, enter, fill, add, set, update, append > write
    cell, row, column > range, value
    bold, color, colour, highlight, font, style, border > format`,
  slides: `slide deck presentation powerpoint
    deck, slideshow, powerpoint > presentation
    page > slide
    photo, picture, logo > image
    graph, plot > chart
    box, arrow, circle > shape`,
  wiki: `wiki note page doc document notebook workspace
    note, doc, document, article > page
    paragraph, text, section, heading, content > block, content
    table > database, data source
    people, member, teammate > user`,
  chat: `chat channel message dm thread
    tell, say, dm, ping, reply > message
    room, group > channel, conversation
    emoji > reaction
    people, member, teammate > user`,
  mail: `email mail inbox
    email, inbox > mail, message
    answer, respond > reply
    write, compose > draft, send`,
  calendar: `calendar meeting appointment schedule agenda
    meeting, appointment, agenda > event, calendar
    book, schedule > create
    reschedule, postpone > update
    free, busy, available > availability, schedule`,
  maps: `map place address street city restaurant shop hotel drive walk near
    near, around, close, closest, nearest > nearby
    restaurant, shop, store, cafe, hotel > place
    drive, walk, travel, way, far > route, direction, distance
    coordinates, latitude, longitude > geocode`,
  web: `web internet online google news website site article url
    google, online, internet > search, web search
    read, article, page, url, text > fetch, extract, scrape
    picture, photo > image
    headline > news
    near, nearby, restaurant, shop > local, place`,
  cluster: `kubernetes k8s cluster pod container deployment namespace node replica
    container > pod
    deployment, service, ingress, secret, configmap, manifest, yaml > resource, kubectl
    deploy > apply, create
    replica > scale
    output > log
    shell, command > exec
    restart, rollback > rollout
    cpu, memory, usage > top
    machine, server > node`,
  containers: `docker container image
    output > log
    shell, command > exec`,
  cloud: `cloud server vm hosting domain dns
    server, machine, vm, vps > instance, virtual machine, vm, vps, droplet
    restart > reboot
    bill, cost, spend > billing, invoice, balance
    backup > snapshot`,
  monitoring: `monitoring metric alert outage latency exception
    outage > incident, alert
    exception, crash > error, issue
    graph, chart > dashboard`,
  accounting: `accounting invoice bill customer supplier tax revenue expense money owe
    customer, client, supplier, vendor > contact
    bill, charge > invoice
    owe, unpaid, overdue, outstanding > receivable, payable, invoice
    pay, paid > payment
    revenue, income, earn, expense > profit
    estimate > quote
    product > item
    refund > credit note
    staff > employee
    vacation, holiday > leave`,
  payments: `payment customer card money subscription
    pay, paid > payment, charge
    bill > invoice
    plan > subscription, price`,
  crm: `crm customer lead deal sales
    customer, client, person > contact
    deal, opportunity > deal, opportunity
    company, organization > company, account`,
  flags: `flag toggle rollout
    toggle, switch > flag
    enable, disable, roll > update`,
  charts: `chart graph plot diagram visualize visualise
    graph, plot, visualize, visualise > chart
    draw > generate
    trend > line`,
  design: `design mockup figma
    design, mockup > figma, frame
    icon, asset > image`,
  docs: `docs documentation library framework manual
    documentation, manual, guide, reference > docs
    package, framework > library`,
  memory: `memory remember recall forget know fact
    remember, memorize, memorise, store, note > add, create
    recall, know > search, read
    forget > delete
    fact > observation
    link, connect, connection, relationship > relation
    person, thing > entity`,
  music: `music song album artist playlist
    song > track
    singer, band > artist`,
  weather: `weather rain snow temperature
    rain, snow, temperature, sunny > weather, forecast`,
  time: `time timezone clock date
    date, day, today, clock > time`,
};
