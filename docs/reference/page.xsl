<?xml version="1.0" encoding="UTF-8"?>
<!--
  Turns Doxygen's XML into the page for one folder of include/tenlay.
  The output is C++ in which each line of Markdown is a comment that starts with "// |", so that clang-format can lay
  out the declarations. ./generate then strips those marks.
-->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:exsl="http://exslt.org/common" xmlns:str="http://exslt.org/strings">
  <xsl:output method="text" encoding="UTF-8"/>
  <xsl:param name="area"/>

  <xsl:key name="compound" match="compounddef" use="@id"/>
  <xsl:key name="header" match="compounddef[@kind='file']" use="location/@file"/>
  <xsl:key name="line" match="compounddef/programlisting/codeline" use="concat(../../location/@file, ':', @lineno)"/>
  <!-- What each header offers at namespace scope. A macro is public if it has a comment.
       Doxygen lists the members of an inline namespace in its parent too. -->
  <xsl:key name="declared" use="location/@file" match="
      compounddef[@kind='namespace' and not(contains(concat(compoundname, '::'), '::detail::'))]
                 [not(contains(compoundname, 'TENLAY_ISA_KEY'))]/sectiondef/memberdef |
      compounddef[(@kind='class' or @kind='struct' or @kind='union') and not(contains(compoundname, '::detail::'))] |
      memberdef[@kind='define' and (*/para or starts-with(name, 'TENLAY_VERSION_'))]"/>
  <xsl:key name="outer" match="compounddef[@kind='class' or @kind='struct']/innerclass" use="@refid"/>

  <xsl:variable name="text" select="'&#10;// | '"/>
  <xsl:variable name="paragraph" select="concat($text, $text)"/>

  <!-- Page and headers -->

  <xsl:template match="/">
    <xsl:variable name="entry" select="key('header', concat('tenlay/', $area, '.hpp'))"/>
    <xsl:variable name="headers" select="*/compounddef[@kind='file'][key('declared', location/@file)]
                                         [starts-with(location/@file, concat('tenlay/', $area, '/'))]"/>
    <xsl:value-of select="concat('// | # Reference: ', $area, $paragraph)"/>
    <xsl:text>&lt;!-- Written by docs/reference/generate. Edit the comments in the headers. --></xsl:text>
    <xsl:apply-templates select="$entry" mode="opening"/>
    <xsl:value-of select="concat($paragraph, 'Headers:')"/>
    <xsl:for-each select="$headers">
      <xsl:sort select="location/@file"/>
      <xsl:value-of select="concat($text, '[', substring-before(substring-after(location/@file, concat($area, '/')),
                            '.hpp'), '](#', translate(location/@file, '/.', ''), ')')"/>
      <xsl:if test="position() != last()">,</xsl:if>
    </xsl:for-each>
    <xsl:apply-templates select="$headers" mode="header"><xsl:sort select="location/@file"/></xsl:apply-templates>
    <xsl:text>&#10;</xsl:text>
  </xsl:template>

  <!-- The comment above #pragma once. -->
  <xsl:template match="compounddef" mode="opening">
    <xsl:for-each select="programlisting/codeline[starts-with(., '#pragma')][1]/preceding-sibling::codeline">
      <xsl:variable name="line"><xsl:apply-templates/></xsl:variable>
      <xsl:if test="position() = 1"><xsl:value-of select="$text"/></xsl:if>
      <xsl:value-of select="concat($text, substring($line, 4))"/>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="compounddef" mode="header">
    <xsl:variable name="all" select="key('declared', location/@file)[not(key('outer', @id))]"/>
    <xsl:variable name="rules" select="$all[@kind='variable' and contains(type, 'delegate_rule') and
                                            not(contains(type, '*'))]"/>
    <xsl:variable name="items">
      <xsl:apply-templates select="$all[not(@id = $rules/@id)]" mode="item">
        <xsl:sort select="location/@line" data-type="number"/>
      </xsl:apply-templates>
    </xsl:variable>
    <xsl:value-of select="concat($paragraph, '## `', location/@file, '`')"/>
    <xsl:apply-templates select="." mode="opening"/>
    <xsl:for-each select="$rules">
      <xsl:sort select="location/@line" data-type="number"/>
      <xsl:if test="position() = 1">
        <xsl:value-of select="concat($paragraph, '[Rules](../delegates.md) in `', ../../compoundname, '`:')"/>
      </xsl:if>
      <xsl:value-of select="concat($text, '`', name, '`', substring(',.', 1 + (position() = last()), 1))"/>
    </xsl:for-each>
    <xsl:apply-templates select="exsl:node-set($items)/item[1]" mode="section"/>
  </xsl:template>

  <!-- Grouping -->

  <!-- A declaration, with what grouping needs. It is `apart` if a blank line parts it from the one before. -->
  <xsl:template match="*" mode="item">
    <xsl:variable name="name"
                  select="str:replace(concat(qualifiedname, compoundname, self::*[@kind='define']/name),
                                      'TENLAY_ISA_KEY::', '')"/>
    <xsl:variable name="line" select="key('line', concat(location/@file, ':', location/@line))"/>
    <xsl:variable name="above" select="$line/preceding-sibling::*
        [not(normalize-space()) or starts-with(., '///') or contains(., ';') or contains(., '}')][1]"/>
    <item name="{str:replace(string($name), 'tenlay::', '')}">
      <xsl:if test="contains($line, '///&lt;')"><xsl:attribute name="trails"/></xsl:if>
      <xsl:if test="self::compounddef or @kind='enum'"><xsl:attribute name="type"/></xsl:if>
      <xsl:if test="not(normalize-space($above))"><xsl:attribute name="apart"/></xsl:if>
      <code><xsl:apply-templates select="." mode="code"/></code>
      <xsl:apply-templates select="." mode="comment"/>
    </item>
  </xsl:template>

  <!-- A heading covers a declaration, its overloads, and the neighbours that share its comment or its lack of one. -->
  <xsl:template match="item" mode="section">
    <xsl:variable name="plain" select="not(p)"/>
    <xsl:variable name="next" select="following-sibling::item[@name != preceding-sibling::item[1]/@name]
        [p or @type or preceding-sibling::item[1]/@type or (@apart and not($plain))][1]"/>
    <xsl:variable name="group" select=". | following-sibling::item
        [not($next) or count(preceding-sibling::item) &lt; count($next/preceding-sibling::item)]"/>
    <xsl:value-of select="concat($paragraph, '### ')"/>
    <xsl:for-each select="$group[position() = 1 or @name != preceding-sibling::item[1]/@name]">
      <xsl:if test="position() = 1"><xsl:value-of select="concat('`', @name, '`')"/></xsl:if>
      <xsl:if test="position() > 1">, `<xsl:value-of select="str:tokenize(@name, ':')[last()]"/>`</xsl:if>
    </xsl:for-each>
    <xsl:for-each select="$group">
      <xsl:if test="position() = 1 or p">
        <xsl:apply-templates select="p" mode="markdown"/>
        <xsl:value-of select="concat($paragraph, '```c++')"/>
      </xsl:if>
      <xsl:value-of select="concat('&#10;', code)"/>
      <xsl:if test="position() = last() or following-sibling::item[1]/p">
        <xsl:value-of select="concat($text, '```')"/>
      </xsl:if>
    </xsl:for-each>
    <xsl:apply-templates select="$next" mode="section"/>
  </xsl:template>

  <!-- Declarations -->

  <!-- The members of bases from `detail` are shown first, as the class's own, unless a nearer one has the name. A name
       that ends in _ is private, though Doxygen takes one in an anonymous union for public. -->
  <xsl:template match="compounddef" mode="code">
    <xsl:variable name="bases" select="basecompoundref[@prot='public']"/>
    <xsl:variable name="parents" select="key('compound', $bases[contains(., 'detail::')]/@refid)"/>
    <xsl:variable name="second" select="key('compound', $parents/basecompoundref/@refid)"/>
    <xsl:variable name="third" select="key('compound', $second/basecompoundref/@refid)"/>
    <xsl:variable name="nearer" select="(. | $parents)/sectiondef/memberdef/name"/>
    <xsl:variable name="fourth" select="key('compound', $third/basecompoundref/@refid)"/>
    <xsl:variable name="further" select="$second | $third | $fourth | key('compound', $fourth/basecompoundref/@refid)"/>
    <xsl:variable name="inherited" select="
        ($parents/sectiondef/memberdef | $further/sectiondef/memberdef[not(name = $nearer)])
            [type != '' and type != 'constexpr']"/>
    <!-- Such a base takes an operator or the derived class first, and then any parameters. -->
    <xsl:variable name="self" select="key('compound', $bases/@refid)/templateparamlist/param[1]/type"/>
    <xsl:variable name="given" select="substring-after($bases, '&lt;')"/>
    <xsl:variable name="arguments" select="str:tokenize(substring($given, 1, string-length($given) - 1), ',')"/>
    <xsl:variable name="file" select="location/@file"/>
    <xsl:variable name="members" select="
        key('compound', innerclass[@prot='public']/@refid) |
        (sectiondef/memberdef | $inherited)[@prot='public' and not(@kind='friend' and not(string(argsstring)))]
            [not(contains(argsstring, '=default') or contains(argsstring, '=delete') or starts-with(name, '~'))]
            [substring(name, string-length(name)) != '_']
            [not(starts-with(param[1]/type, 'detail::') and (type='' or type='constexpr'))]"/>
    <xsl:variable name="name" select="substring-before(concat(compoundname, '&lt;'), '&lt;')"/>
    <xsl:apply-templates select="templateparamlist"/>
    <xsl:variable name="short" select="string(str:tokenize($name, ':')[last()])"/>
    <xsl:value-of select="concat(@kind, ' ', $short, substring-after(compoundname, $name))"/>
    <xsl:for-each select="$bases[not(contains(., 'detail::'))]">
      <xsl:value-of select="concat(substring(':,', 1 + (position() > 1), 1), ' public ', .)"/>
    </xsl:for-each>
    <xsl:text> {</xsl:text>
    <xsl:if test="@kind='class' and $members">&#10;public:</xsl:if>
    <xsl:variable name="items">
      <xsl:apply-templates select="$members" mode="item">
        <xsl:sort select="location/@file = $file"/>
        <xsl:sort select="location/@file" order="descending"/>
        <xsl:sort select="location/@line" data-type="number"/>
      </xsl:apply-templates>
    </xsl:variable>
    <xsl:for-each select="exsl:node-set($items)/item">
      <xsl:variable name="before" select="preceding-sibling::item[1]"/>
      <xsl:variable name="leads" select="p and not(@trails)"/>
      <xsl:if test="$before and ($leads or @apart and ($before/p or not($before/@apart)))">
        <xsl:text>&#10;</xsl:text>
      </xsl:if>
      <xsl:apply-templates select="p[$leads]" mode="above"/>
      <xsl:text>&#10;</xsl:text>
      <xsl:choose>
        <xsl:when test="$inherited and $self">
          <xsl:variable name="own" select="str:replace(string(code), substring-after($self, 'class '), normalize-space($arguments[1]))"/>
          <xsl:value-of select="str:replace(string($own), ' Params', concat(' ', $arguments[2]))"/>
        </xsl:when>
        <xsl:otherwise><xsl:value-of select="code"/></xsl:otherwise>
      </xsl:choose>
      <xsl:apply-templates select="p[not($leads)]" mode="beside"/>
    </xsl:for-each>
    <xsl:text>&#10;};</xsl:text>
  </xsl:template>

  <xsl:template match="memberdef[@kind='function' or @kind='friend']" mode="code">
    <xsl:apply-templates select="templateparamlist"/>
    <xsl:if test="@static='yes'">static </xsl:if>
    <xsl:if test="@kind='friend' and not(contains(type, 'friend'))">friend </xsl:if>
    <xsl:if test="@constexpr='yes' or contains(type, 'constexpr')">constexpr </xsl:if>
    <xsl:if test="@explicit='yes'">explicit </xsl:if>
    <xsl:value-of select="concat(str:replace(string(type), 'constexpr', ''), ' ', name,
                                 str:replace(string(argsstring), '&amp;=', '&amp; ='), ';')"/>
  </xsl:template>

  <!-- An initializer that is long, or is written in terms of `detail`, is left out. -->
  <xsl:template match="memberdef[@kind='variable']" mode="code">
    <xsl:apply-templates select="templateparamlist"/>
    <xsl:if test="@static='yes'">static </xsl:if>
    <xsl:if test="@constexpr='yes' and not(contains(type, 'constexpr'))">constexpr </xsl:if>
    <xsl:value-of select="concat(type, ' ', name, argsstring)"/>
    <xsl:if test="not(contains(initializer, 'detail::') or contains(initializer, ';') or
                      string-length(normalize-space(initializer)) > 200)">
      <xsl:value-of select="concat(' ', normalize-space(initializer))"/>
    </xsl:if>
    <xsl:text>;</xsl:text>
  </xsl:template>

  <xsl:template match="memberdef[@kind='typedef']" mode="code">
    <xsl:apply-templates select="templateparamlist"/>
    <xsl:value-of select="concat('using ', name, ' = ', type, argsstring, ';')"/>
  </xsl:template>

  <xsl:template match="memberdef[@kind='enum']" mode="code">
    <xsl:value-of select="concat('enum ', substring('class ', 1, 6 * (@strong='yes')), name)"/>
    <xsl:if test="string(type)"><xsl:value-of select="concat(' : ', type)"/></xsl:if>
    <xsl:text> {</xsl:text>
    <xsl:for-each select="enumvalue">
      <xsl:variable name="comment"><xsl:apply-templates select="." mode="comment"/></xsl:variable>
      <xsl:variable name="long" select="string-length($comment) > 80"/>
      <xsl:apply-templates select="exsl:node-set($comment)/p[$long]" mode="above"/>
      <xsl:value-of select="concat('&#10;', name, ' ', initializer)"/>
      <xsl:if test="position() != last() or ../enumvalue/*/para">,</xsl:if>
      <xsl:apply-templates select="exsl:node-set($comment)/p[not($long)]" mode="beside"/>
    </xsl:for-each>
    <xsl:text>&#10;};</xsl:text>
  </xsl:template>

  <xsl:template match="memberdef[@kind='define']" mode="code">
    <xsl:value-of select="concat('#define ', name)"/>
    <xsl:for-each select="param">
      <xsl:value-of select="concat(substring('(,', 1 + (position() > 1), 1), defname)"/>
    </xsl:for-each>
    <xsl:if test="param">)</xsl:if>
    <xsl:if test="not(param)"><xsl:value-of select="concat(' ', initializer)"/></xsl:if>
  </xsl:template>

  <!-- Parameters that only constrain an overload are left out. -->
  <xsl:template match="templateparamlist">
    <xsl:text>template &lt;</xsl:text>
    <xsl:for-each select="param[not(contains(., 'enable_if') or contains(defval, 'decltype') or
                                    contains(defval, 'remove_') or contains(defval, 'typename'))]">
      <xsl:if test="position() > 1">, </xsl:if>
      <xsl:value-of select="concat(type, ' ', declname)"/>
      <xsl:if test="defval"><xsl:value-of select="concat(' = ', defval)"/></xsl:if>
    </xsl:for-each>
    <xsl:text>>&#10;</xsl:text>
  </xsl:template>

  <!-- Comments -->

  <!-- A comment as a list of paragraphs. Parameters, returns and conditions are bullets. -->
  <xsl:template match="*" mode="comment">
    <xsl:for-each select="briefdescription/para | detaileddescription/para">
      <xsl:variable name="para" select="."/>
      <!-- The prose before each block of code, and after the last. -->
      <xsl:for-each select=". | verbatim">
        <xsl:variable name="blocks" select="position() - 1"/>
        <xsl:variable name="prose">
          <xsl:apply-templates select="$para/node()[count(preceding-sibling::verbatim) = $blocks]"/>
        </xsl:variable>
        <xsl:if test="self::verbatim"><p verbatim=""><xsl:value-of select="."/></p></xsl:if>
        <xsl:if test="normalize-space($prose)"><p><xsl:value-of select="normalize-space($prose)"/></p></xsl:if>
      </xsl:for-each>
      <xsl:for-each select="parameterlist/parameteritem | simplesect | */listitem">
        <xsl:variable name="bullet">
          <xsl:for-each select="parameternamelist/parametername">
            <xsl:value-of select="concat('`', ., '`', substring(',:', 1 + (position() = last()), 1), ' ')"/>
          </xsl:for-each>
          <xsl:if test="@kind='return'">Returns: </xsl:if>
          <xsl:if test="@kind='pre'">Requires: </xsl:if>
          <xsl:if test="@kind='post'">Ensures: </xsl:if>
          <xsl:apply-templates select="para | parameterdescription"/>
        </xsl:variable>
        <p bullet="- "><xsl:value-of select="normalize-space($bullet)"/></p>
      </xsl:for-each>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="parameterlist | simplesect | itemizedlist | orderedlist | verbatim"/>
  <xsl:template match="computeroutput">`<xsl:apply-templates/>`</xsl:template>
  <xsl:template match="sp"><xsl:text> </xsl:text></xsl:template>
  <xsl:template match="ndash">--</xsl:template>

  <xsl:template match="p" mode="markdown">
    <xsl:if test="not(@bullet and preceding-sibling::p[1]/@bullet)"><xsl:value-of select="$text"/></xsl:if>
    <xsl:value-of select="concat($text, @bullet, .)"/>
  </xsl:template>

  <xsl:template match="p[@verbatim]" mode="markdown">
    <xsl:value-of select="$text"/>
    <xsl:for-each select="str:tokenize(., '&#10;')[normalize-space()]">
      <xsl:value-of select="concat($text, '    ', .)"/>
    </xsl:for-each>
  </xsl:template>

  <xsl:template match="p" mode="beside"><xsl:value-of select="concat(' // ', .)"/></xsl:template>

  <!-- Breaks a member's comment into lines that fit the fence. -->
  <xsl:template match="p" mode="above" name="wrap">
    <xsl:param name="line" select="'// '"/>
    <xsl:param name="rest" select="concat(., ' ')"/>
    <xsl:variable name="word" select="substring-before($rest, ' ')"/>
    <xsl:variable name="full" select="not($word) or string-length(concat($line, $word)) > 108"/>
    <xsl:if test="$full"><xsl:value-of select="concat('&#10;', $line)"/></xsl:if>
    <xsl:if test="$word">
      <xsl:call-template name="wrap">
        <xsl:with-param name="line" select="concat(substring($line, 1, 200 * not($full)),
            substring('//   ', 1, $full * (3 + string-length(@bullet))), $word, ' ')"/>
        <xsl:with-param name="rest" select="substring-after($rest, ' ')"/>
      </xsl:call-template>
    </xsl:if>
  </xsl:template>
</xsl:stylesheet>
